//! The HTTPS side: accept, parse, authenticate, call the registry, render.

mod envelope;
mod extract;
mod listener;
mod routes;

pub use listener::serve;
