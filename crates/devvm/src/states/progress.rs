//! Showing each state as it runs: by a bar on a terminal, and by plain lines elsewhere.

use std::io::IsTerminal;

use devvm_local::message::{Level, Message};
use devvm_local::terminal;
use devvm_protocol::apply::{Event, Place};
use devvm_protocol::state_run::State;
use indicatif::{MultiProgress, ProgressBar, ProgressStyle};

use crate::guest::Said;

const BAR_WIDTH: u64 = 12;
/// Vagrant can take back only one row of the terminal, and it puts the machine's name first.
const PLUGIN_WIDTH: usize = 60;
/// Plain lines tell of a slow state after a second, and then at this interval.
const REMIND_SECONDS: u64 = 30;

#[derive(Clone)]
pub enum Screen {
    Lines,
    Bars(MultiProgress),
    /// The Vagrant plugin has the terminal, and draws the bar for this program.
    PluginBar,
}

impl Screen {
    pub fn find() -> Self {
        match std::io::stderr().is_terminal() && is_for_people() {
            true => Self::Bars(MultiProgress::new()),
            false => Self::Lines,
        }
    }

    pub fn of_plugin(has_terminal: bool) -> Self {
        match has_terminal && is_for_people() {
            true => Self::PluginBar,
            false => Self::Lines,
        }
    }

    /// Keeps the bars out of the way of what `print` writes.
    pub fn above<T>(&self, print: impl FnOnce() -> T) -> T {
        match self {
            Self::Bars(bars) => bars.suspend(print),
            _ => print(),
        }
    }
}

/// CI may give a terminal, and keeps all that is drawn on it.
fn is_for_people() -> bool {
    std::env::var_os("CI").is_none() && std::env::var_os("TERM").is_none_or(|it| it != "dumb")
}

/// The progress of one machine. Dropping it takes its bar away.
pub struct Progress {
    screen: Screen,
    /// Such as `web: `, where there are several machines.
    prefix: String,
    bar: Option<ProgressBar>,
    /// After how many seconds of the running state the next plain line is due.
    remind_at: u64,
}

impl Progress {
    pub fn new(screen: &Screen, prefix: &str) -> Self {
        Self {
            screen: screen.clone(),
            prefix: prefix.to_owned(),
            bar: None,
            remind_at: 1,
        }
    }

    pub fn show(&mut self, said: Said) {
        let is_plain = matches!(self.screen, Screen::Lines);
        match said {
            Said::Message(message) => self.print(message),
            Said::Event(Event::Running { at, seconds }) if !is_plain => self.draw(&at, seconds),
            Said::Event(Event::Running { at, seconds }) if seconds >= self.remind_at => {
                self.remind_at = seconds + REMIND_SECONDS;
                self.line(&at, &format!("running for {}", duration(seconds as f64)));
            }
            Said::Event(Event::Ended { at, state }) => {
                self.remind_at = 1;
                let is_news = |state: &State| state.has_changed() || state.has_failed();
                if is_plain || state.as_ref().is_some_and(is_news) {
                    self.line(
                        &at,
                        &state.map_or("started in parallel".to_owned(), |it| ending(&it)),
                    );
                }
            }
            Said::Event(_) => {}
        }
    }

    fn line(&self, at: &Place, how: &str) {
        let text = format!("[{}] {} ({how})", fraction(at), at.label);
        self.print(Message::new(Level::Note, text));
    }

    fn print(&self, mut message: Message) {
        message.what.insert_str(0, &self.prefix);
        self.screen.above(|| message.print());
    }

    fn draw(&mut self, at: &Place, seconds: u64) {
        let done = at.number.saturating_sub(1).saturating_mul(BAR_WIDTH) / at.total.max(1);
        let filled = "=".repeat(done.min(BAR_WIDTH) as usize);
        let time = if seconds > 0 {
            duration(seconds as f64) + " "
        } else {
            String::new()
        };
        let (prefix, width) = (&self.prefix, BAR_WIDTH as usize);
        let text = format!(
            "{prefix}[{filled:<width$}] {} {time}{}",
            fraction(at),
            at.label
        );
        let text = terminal::sanitize(text);
        let Screen::Bars(bars) = &self.screen else {
            return Message::new(Level::Progress, format!("{text:.PLUGIN_WIDTH$}")).print();
        };
        let style = || ProgressStyle::with_template("{wide_msg}").expect("it is a valid template");
        let new_bar = || bars.add(ProgressBar::no_length().with_style(style()));
        self.bar.get_or_insert_with(new_bar).set_message(text);
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.iter().for_each(ProgressBar::finish_and_clear);
    }
}

fn fraction(Place { number, total, .. }: &Place) -> String {
    format!("{number:>width$}/{total}", width = total.to_string().len())
}

fn ending(state: &State) -> String {
    let word = match state.result {
        _ if state.only_followed => "skipped",
        Some(false) => "failed",
        None => "would change",
        Some(true) if state.has_changed() => "changed",
        Some(true) => "ok",
    };
    match state.seconds >= 1.0 {
        true => format!("{word}, {}", duration(state.seconds)),
        false => word.to_owned(),
    }
}

/// Such as `2.5 s`, `12 s` or `1m 08s`.
pub fn duration(seconds: f64) -> String {
    match seconds.round() as u64 {
        ..10 => format!("{} s", (seconds * 10.0).round() / 10.0),
        whole @ ..60 => format!("{whole} s"),
        whole => format!("{}m {:02}s", whole / 60, whole % 60),
    }
}
