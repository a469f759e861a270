//! A Unified Runtime library that misbehaves on request. It stands alone with an imaginary device,
//! or wraps a real loader. Its `README.md` lists its variables and its faults.
//!
//! ```text
//! FAULTY_UR='ATOMIC_64 set=4; NAME segfault on=read' \
//!     ur-conform --backend ur --ur-library target/debug/deps/libfaulty_ur.so --family device
//! ```
//!
//! A variable that cannot be understood is a panic, so that a mistyped test cannot pass.

mod arguments;
mod beneath;
mod call;
mod distort;
mod driver;
mod exports;
mod expression;
mod fault;
mod host;
mod imaginary;
mod info;
mod journal;
mod mischief;
mod parse;
mod random;
mod real;
mod scope;
mod spirv;
mod tamper;

/// Locks state that a crash on another thread cannot leave in a form that matters.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}

/// The variable `name`, unless it is unset or empty.
fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}
