"""devvm beside the webhook recipe, and at three sizes. docs/performance.md has the method."""
