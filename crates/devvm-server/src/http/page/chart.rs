//! Active VMs, joins and removals by day: two drawings with their own scales, and the same as a
//! table.

use maud::{Markup, html};

use super::layout::{counted, number};
use crate::fleet::Day;

const WIDTH: f64 = 540.0;
const HEIGHT: f64 = 110.0;
const WIDEST_BAR: f64 = 20.0;

pub fn render(days: &[Day]) -> Markup {
    let step = WIDTH / days.len() as f64;
    let most = |value: fn(&Day) -> u32| days.iter().map(value).max().unwrap_or(0).max(1);
    let most_active = most(|day| day.active);
    let most_moved = most(|day| day.turnover.joins.max(day.turnover.removals));
    let level = |value: u32, most: u32| HEIGHT * (1.0 - f64::from(value) / f64::from(most));
    let points = days.iter().zip(0..).map(|(day, at)| {
        let (x, y) = (f64::from(at) * step, level(day.active, most_active));
        format!("{x:.1},{y:.1} {:.1},{y:.1} ", x + step)
    });
    let bar = (step * 0.38).min(WIDEST_BAR);
    let line = html! { polyline.line points=(points.collect::<String>()) {} };
    let bars = html! {
        @for (day, at) in days.iter().zip(0..) {
            @for (class, count, shift) in [("joins", day.turnover.joins, -bar), ("removals", day.turnover.removals, 0.0)] {
                @let top = level(count, most_moved);
                rect class=(class) x=((f64::from(at) + 0.5) * step + shift) y=(top) width=(bar) height=(HEIGHT - top) {
                    title { (class) " on " (day.date) ": " (number(count)) }
                }
            }
        }
    };
    let joins: u32 = days.iter().map(|day| day.turnover.joins).sum();
    let removals: u32 = days.iter().map(|day| day.turnover.removals).sum();
    html! {
        section.charts {
            figure {
                figcaption { h2 { (number(days.last().map_or(0, |day| day.active))) " active" } }
                (frame("Active VMs by day", days, most_active, line))
            }
            figure {
                figcaption {
                    span.key.joins { (counted(joins, "join")) }
                    span.key.removals { (number(removals)) " removed or lapsed" }
                    span.quiet { @if days.len() == 1 { "today" } @else { "in " (days.len()) " days" } }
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

/// The labels are outside the drawing, so that they keep their size on a narrow screen.
fn frame(name: &str, days: &[Day], most: u32, marks: Markup) -> Markup {
    let date = |day: Option<&Day>| {
        day.map(|day| day.date.strftime("%b %-d").to_string())
            .unwrap_or_default()
    };
    html! {
        div.chart {
            div.levels { span { (number(most)) } span { "0" } }
            svg role="img" aria-label=(name) viewBox={ "0 0 " (WIDTH) " " (HEIGHT) } preserveAspectRatio="none" {
                @for y in [0.0, HEIGHT] { line.rule x2=(WIDTH) y1=(y) y2=(y) {} }
                (marks)
            }
            div.dates { span { (date(days.first())) } span { (date(days.last())) } }
        }
    }
}
