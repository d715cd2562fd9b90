//! Active VMs, joins and removals by day: two drawings with their own scales, and the same as a
//! table.

use maud::{Markup, html};

use super::layout::number;
use crate::registry::reports::Day;

const WIDTH: f64 = 540.0;
const HEIGHT: f64 = 110.0;

pub fn render(days: &[Day]) -> Markup {
    let step = WIDTH / days.len() as f64;
    let most = |value: fn(&Day) -> u32| days.iter().map(value).max().unwrap_or(0).max(1);
    let most_active = most(|day| day.active);
    let most_moved = most(|day| day.turnover.joins.max(day.turnover.removals));
    let level = |value: u32, most: u32| HEIGHT * (1.0 - f64::from(value) / f64::from(most));
    let points = days.iter().zip(0..).map(|(day, at)| {
        format!(
            "{:.1},{:.1} ",
            (f64::from(at) + 0.5) * step,
            level(day.active, most_active)
        )
    });
    let line = html! { polyline.line points=(points.collect::<String>()) {} };
    let bars = html! {
        @for (day, at) in days.iter().zip(0..) {
            @for (class, count, shift) in [("joins", day.turnover.joins, 0.1), ("removals", day.turnover.removals, 0.5)] {
                @let top = level(count, most_moved);
                rect class=(class) x=((f64::from(at) + shift) * step) y=(top) width=(step * 0.38) height=(HEIGHT - top) {
                    title { (day.date) ": " (number(count)) " " (class) }
                }
            }
        }
    };
    let sum = |value: fn(&Day) -> u32| number(days.iter().map(value).sum());
    html! {
        section.charts {
            figure {
                figcaption { h1 { (number(days.last().map_or(0, |day| day.active))) " active" } }
                (frame("Active VMs by day", days, most_active, line))
            }
            figure {
                figcaption {
                    span.key.joins { (sum(|day| day.turnover.joins)) " joins" }
                    span.key.removals { (sum(|day| day.turnover.removals)) " removals and lapses" }
                    span.quiet { "in " (days.len()) " days" }
                }
                (frame("Joins and removals by day", days, most_moved, bars))
            }
        }
        details {
            summary.quiet { "The charts' figures" }
            table {
                thead { tr { th { "Day (UTC)" } th { "Active" } th { "Joins" } th { "Removals and lapses" } } }
                tbody {
                    @for Day { date, active, turnover } in days.iter().rev() {
                        tr { td { (date) } td { (active) } td { (turnover.joins) } td { (turnover.removals) } }
                    }
                }
            }
        }
    }
}

fn frame(name: &str, days: &[Day], most: u32, marks: Markup) -> Markup {
    let date = |day: Option<&Day>| {
        day.map(|day| day.date.strftime("%b %-d").to_string())
            .unwrap_or_default()
    };
    html! {
        svg role="img" aria-label=(name) viewBox={ "-56 -10 " (WIDTH + 60.0) " " (HEIGHT + 32.0) } {
            @for (y, value) in [(0.0, most), (HEIGHT, 0)] {
                line.rule x2=(WIDTH) y1=(y) y2=(y) {}
                text x="-8" y=(y + 4.0) text-anchor="end" { (number(value)) }
            }
            text y=(HEIGHT + 18.0) { (date(days.first())) }
            text x=(WIDTH) y=(HEIGHT + 18.0) text-anchor="end" { (date(days.last())) }
            (marks)
        }
    }
}
