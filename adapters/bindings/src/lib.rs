//! Declares the functions of a C library that is loaded at run time. Every call of such a function
//! is announced before it is made, so that a crash can be laid to it.

pub use libloading::{Error, Library};
use std::sync::OnceLock;

/// What happens to a function, which is given by its name.
#[derive(Clone, Copy, Debug)]
pub enum Event<'a> {
    /// It is about to be called with these arguments.
    Call(&'static str, &'a [u64]),
    /// It has returned this status.
    Return(&'static str, u32),
}

static LISTENER: OnceLock<fn(Event<'_>)> = OnceLock::new();

/// Has `listener` hear of every later call in this process, on the thread that makes it.
pub fn listen(listener: fn(Event<'_>)) {
    LISTENER.get_or_init(|| listener);
}

/// Tells the listener of a call. [`functions!`] does so for those that it declares.
pub fn announce(event: Event<'_>) {
    LISTENER.get().inspect(|listener| listener(event));
}

/// The first eight bytes of `value`.
///
/// # Safety
///
/// `T` has no padding.
#[doc(hidden)]
pub unsafe fn word<T>(value: &T) -> u64 {
    let mut word = [0; 8];
    // SAFETY: both have that many bytes, and the caller promises that they are initialised.
    unsafe { word.as_mut_ptr().copy_from((&raw const *value).cast(), size_of::<T>().min(8)) };
    u64::from_le_bytes(word)
}

/// Declares a table of functions that all return `$status`, with a `load` that finds them.
///
/// The first function must be there. So must the others, unless `else` gives the status that a
/// missing one returns. No parameter may have padding.
#[macro_export]
macro_rules! functions {
    ($(#[$doc:meta])* $table:ident in $file:expr => $status:ty $(, else $missing:expr)?; $($list:tt)*) => {
        $crate::functions!(@table $(#[$doc])* $table, $file, $status, None$(.or(Some($missing)))?; $($list)*);
    };
    (@table $(#[$doc:meta])* $table:ident, $file:expr, $status:ty, $missing:expr; $($name:ident($($ty:ty),*);)*) => {
        $(#[$doc])*
        #[allow(missing_docs, non_snake_case, reason = "each is named as in C")]
        #[derive(Clone, Copy, Debug)]
        pub struct $table {
            $(pub $name: unsafe extern "C" fn($($ty),*) -> $status,)*
        }

        impl $table {
            /// Each function's name, and the Rust types of its parameters.
            pub const SIGNATURES: &[(&str, &[&str])] = &[$((stringify!($name), &[$(stringify!($ty)),*])),*];

            /// Opens the library, or finds the one that this process has open. It is never
            /// closed, since drivers leave threads and exit handlers behind.
            pub fn load() -> Result<Self, $crate::Error> {
                const MISSING: fn() -> Option<$status> = || $missing;
                let file = $file;
                // SAFETY: running a driver's initialisers is what the user asked for.
                let library = std::mem::ManuallyDrop::new(unsafe { $crate::Library::new(file) }?);
                Ok(Self {$($name: {
                    static REAL: std::sync::OnceLock<unsafe extern "C" fn($($ty),*) -> $status> =
                        std::sync::OnceLock::new();
                    // SAFETY: this is the type that the header gives the function.
                    match unsafe { library.get(stringify!($name).as_bytes()) } {
                        Ok(symbol) => _ = REAL.set(*symbol),
                        Err(_) if MISSING().is_some() && stringify!($name) != Self::SIGNATURES[0].0 => {}
                        Err(error) => return Err(error),
                    }
                    $crate::functions!(@announced $name, $status, [a b c d e f] () $($ty,)*)
                },)*})
            }
        }
    };
    // Gives the parameters their names, one at a time.
    (@announced $name:ident, $status:ty, [$next:ident $($free:ident)*] ($($named:tt)*) $ty:ty, $($rest:tt)*) => {
        $crate::functions!(@announced $name, $status, [$($free)*] ($($named)* $next: $ty,) $($rest)*)
    };
    (@announced $name:ident, $status:ty, $free:tt ($($argument:ident: $ty:ty,)*)) => {{
        unsafe extern "C" fn announced($($argument: $ty),*) -> $status {
            let Some(real) = REAL.get() else { return MISSING().expect("`load` failed otherwise") };
            // SAFETY: no parameter has padding, and the caller keeps to the function's contract.
            unsafe {
                $crate::announce($crate::Event::Call(stringify!($name), &[$($crate::word(&$argument)),*]));
                let status = real($($argument),*);
                $crate::announce($crate::Event::Return(stringify!($name), $crate::word(&status) as u32));
                status
            }
        }
        announced
    }};
}

#[cfg(all(test, target_os = "linux", target_env = "gnu"))]
#[allow(dead_code, reason = "some tables are only loaded")]
mod tests {
    use super::*;
    use std::cell::RefCell;

    functions! { Lenient in "libc.so.6" => i32, else -1; abs(i32); no_such_function(); }
    functions! { Strict in "libc.so.6" => i32; abs(i32); no_such_function(); }
    functions! { Other in "libc.so.6" => i32, else -1; zeInit(u32); }
    functions! { Absent in "libno_such.so" => i32; abs(i32); }

    #[test]
    fn a_call_is_announced_and_a_missing_function_gives_its_status() {
        thread_local!(static HEARD: RefCell<Vec<String>> = RefCell::default());
        listen(|event| HEARD.with_borrow_mut(|heard| heard.push(format!("{event:?}"))));
        let api = Lenient::load().unwrap();
        // SAFETY: neither takes a pointer.
        assert_eq!(unsafe { ((api.abs)(7), (api.no_such_function)()) }, (7, -1));
        assert_eq!(HEARD.take(), [r#"Call("abs", [7])"#, r#"Return("abs", 7)"#]);
    }

    #[test]
    fn what_is_lacking_is_named() {
        assert!(Strict::load().unwrap_err().to_string().contains("no_such_function"));
        assert!(Other::load().unwrap_err().to_string().contains("zeInit"));
        assert!(Absent::load().unwrap_err().to_string().contains("libno_such.so"));
    }
}
