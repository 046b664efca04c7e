//! The checks that need containers.

mod availability;
mod logs_and_http;
