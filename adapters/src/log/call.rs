//! A call of a UR function, as data. The same value is passed to the driver and logged.

use crate::{Handle, Target};
use serde::{Deserialize, Serialize};
use std::borrow::Cow;

/// The name of a function, a parameter, a type or a member.
pub type Name = Cow<'static, str>;

/// Room for one result of a call.
pub const OUT: Argument = Argument::Output(1, 0);

/// The parameters and members whose data UR does not say that it copies, and which SYCL keeps
/// alive: a program's code, and the value of a specialization constant.
pub const KEPT: [&str; 4] = ["pIL", "pBinary", "ppBinaries", "pValue"];
/// What overwrites each byte of the other inputs of a strict call.
pub const REUSED: u8 = 0xdb;

/// A function with its arguments, by the names that `ur_api.h` gives its parameters.
///
/// A parameter that is left out is 0 or null. So is one that a release lacks, which lets one call
/// serve the releases that differ only in optional parameters.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Call {
    /// As the library exports it.
    pub function: Name,
    /// One that has no name is for the parameter at its own position.
    pub arguments: Vec<(Name, Argument)>,
    /// See [`strict`](Self::strict).
    pub is_strict: bool,
}

/// A struct or union. A member that is left out is 0, except that `stype` is filled in.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Struct {
    /// Its C type, where only a `void *` points to it.
    pub ty: Option<Name>,
    /// By the names that `ur_api.h` gives them.
    pub members: Vec<(Name, Argument)>,
}

/// The value of a parameter or member. How it is laid out follows from the declared type.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Argument {
    /// An integer, boolean, enum or flag set, or the bits of a float. 0 is also null.
    Number(u64),
    /// An object, or an address in memory that the driver or the log knows.
    Handle(Handle),
    /// A pointer to this text.
    Text(String),
    /// A pointer to these bytes.
    Bytes(Vec<u8>),
    /// An array, or a pointer to one. An empty one is null.
    List(Vec<Argument>),
    /// A struct, or a pointer to one.
    Struct(Struct),
    /// A pointer to so many elements, or bytes of `void`, for the call to write. Each byte
    /// holds the second number until then.
    Output(usize, u8),
    /// A callback of so many parameters, which adds 1 to the `uint32_t` that the last points to.
    Counter(u8),
}

/// A [`Call`], written like a struct: `call!(urQueueFinish { hQueue: queue })`.
///
/// A function or parameter that no release has does not compile:
///
/// ```compile_fail,E0599
/// ur_conform_adapters::call!(urQueueFinish { hQeue: 0 });
/// ```
/// ```compile_fail,E0425
/// ur_conform_adapters::call!(urQueueFinnish {});
/// ```
/// ```
/// ur_conform_adapters::call!(urQueueFinish { hQueue: 0 });
/// ```
#[macro_export]
macro_rules! call {
    ($function:ident { $($arguments:tt)* }) => {
        $crate::log::Call {
            function: stringify!($function).into(),
            arguments: $crate::fields!($function { $($arguments)* }).members,
            is_strict: false,
        }
    };
}

/// A [`Struct`], or more arguments for a call: `fields!(flags, size = 4)`. Behind a `void *` a
/// struct needs its type: `fields!(ur_usm_desc_t { align: 64 })`.
///
/// A member that no release has does not compile:
///
/// ```compile_fail,E0599
/// ur_conform_adapters::fields!(flaggs = 0);
/// ```
#[macro_export]
macro_rules! fields {
    (@value $name:ident) => { $crate::log::Argument::from($name) };
    (@value $name:ident $value:expr) => { $crate::log::Argument::from($value) };
    ($ty:ident { $($name:ident $(: $value:expr)?),* $(,)? }) => {{
        let _: Option<$crate::identifiers::$ty> = None;
        $crate::log::Struct {
            ty: Some(stringify!($ty).into()),
            members: vec![
                $(($crate::member!($ty::$name).into(), $crate::fields!(@value $name $($value)?))),*
            ],
        }
    }};
    ($($name:ident $(= $value:expr)?),* $(,)?) => {
        $crate::log::Struct { ty: None, ..$crate::fields!(Member { $($name $(: $value)?),* }) }
    };
}

/// The name of a parameter or member, which some release has: `member!(urQueueFinish::hQueue)`.
#[macro_export]
macro_rules! member {
    ($owner:ident :: $name:ident) => {{
        let _ = $crate::identifiers::$owner::$name;
        stringify!($name).trim_start_matches("r#")
    }};
}

impl Struct {
    /// The struct with `more` members, each in the place of any namesake.
    #[must_use]
    pub fn with(mut self, more: Self) -> Self {
        self.members.retain(|(name, _)| more.members.iter().all(|(other, _)| other != name));
        self.members.extend(more.members);
        self
    }
}

impl Call {
    /// A call of one of the many functions that take one object: `urQueueRelease`.
    pub fn on(function: &'static str, object: impl Into<Argument>) -> Self {
        Self::in_order(function, [object.into()])
    }

    /// A call of a getter that has `parameters` parameters: `target`, and then `rest`.
    pub fn of_getter(
        function: &'static str,
        parameters: usize,
        target: Target,
        rest: Vec<Argument>,
    ) -> Self {
        let Target([first, second, size]) = target;
        let leading = [Handle(first).into(), Handle(second).into(), size.into()];
        let count = parameters.saturating_sub(rest.len());
        Self::in_order(function, leading.into_iter().take(count).chain(rest))
    }

    fn in_order(function: &'static str, values: impl IntoIterator<Item = Argument>) -> Self {
        let arguments = values.into_iter().map(|value| ("".into(), value)).collect();
        Self { function: function.into(), arguments, is_strict: false }
    }

    /// The call as the least forgiving caller makes it. Each input that it holds is exactly as
    /// long as the call says, and ends at a guard page. Once the call returns, each but the
    /// [`KEPT`] is overwritten, and any use of it is a crash. What has to stay alive, such as the
    /// source of a write that does not block, is host memory, which a call holds only the address of.
    #[must_use]
    pub fn strict(mut self) -> Self {
        cut_to_dimensions(&mut self.arguments);
        Self { is_strict: true, ..self }
    }

    /// The call with `more` arguments, each in the place of any namesake.
    #[must_use]
    pub fn with(self, more: Struct) -> Self {
        Self { arguments: Struct { ty: None, members: self.arguments }.with(more).members, ..self }
    }

    /// The command with a wait list of `events`, if there are any.
    #[must_use]
    pub fn after(self, events: &[Handle]) -> Self {
        let list = fields!(numEventsInWaitList = events.len(), phEventWaitList = events.to_vec());
        if events.is_empty() { self } else { self.with(list) }
    }

    /// The fill with `pattern`.
    #[must_use]
    pub fn with_pattern(self, pattern: &[u8]) -> Self {
        self.with(fields!(pPattern = pattern, patternSize = pattern.len()))
    }

    /// What is passed for `parameter`, which stands at `position`.
    pub fn argument(&self, position: usize, parameter: &str) -> &Argument {
        let placed = self.arguments.get(position).filter(|(name, _)| name.is_empty());
        let named = || self.arguments.iter().find(|(name, _)| name == parameter);
        placed.or_else(named).map_or(&NULL, |(_, value)| value)
    }
}

/// Cuts the sizes and offsets of a launch, at any depth, to as many as it has dimensions.
fn cut_to_dimensions(arguments: &mut [(Name, Argument)]) {
    let dimensions = arguments.iter().find_map(|(name, value)| match (&**name, value) {
        ("workDim" | "numWorkDim" | "newWorkDim", Argument::Number(count @ 1..)) => Some(*count),
        _ => None,
    });
    for (name, value) in arguments {
        let is_per_dimension = name.ends_with("WorkSize") || name.ends_with("WorkOffset");
        let items = match (value, dimensions) {
            (Argument::List(sizes), Some(count)) if is_per_dimension => {
                sizes.truncate(count as usize);
                continue;
            }
            (Argument::List(items), _) => &mut items[..],
            (one, _) => std::slice::from_mut(one),
        };
        for item in items {
            if let Argument::Struct(record) = item {
                cut_to_dimensions(&mut record.members);
            }
        }
    }
}

static NULL: Argument = Argument::Number(0);

impl Argument {
    /// Whether it is 0 or null.
    pub fn is_null(&self) -> bool {
        match self {
            Self::List(items) => items.is_empty(),
            other => matches!(other, Self::Number(0) | Self::Handle(Handle::NULL)),
        }
    }
}

macro_rules! from {
    ($($ty:ty => $make:expr,)*) => {$(
        impl From<$ty> for Argument {
            fn from(value: $ty) -> Self {
                $make(value)
            }
        }
    )*};
}

from! {
    bool => |value: bool| Self::Number(value.into()),
    i32 => |value: i32| Self::Number(value.try_into().expect("UR takes no negative number")),
    u32 => |value: u32| Self::Number(value.into()),
    u64 => Self::Number,
    f32 => |value: f32| Self::Number(value.to_bits().into()),
    usize => |value: usize| Self::Number(value as u64),
    Handle => Self::Handle,
    &str => |text: &str| Self::Text(text.into()),
    &[u8] => |bytes: &[u8]| Self::Bytes(bytes.into()),
    Struct => Self::Struct,
}

impl<T: Into<Self>> From<Option<T>> for Argument {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Number(0), Into::into)
    }
}

impl<T: Into<Self>> From<Vec<T>> for Argument {
    fn from(items: Vec<T>) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }
}

impl<T: Into<Self>, const N: usize> From<[T; N]> for Argument {
    fn from(items: [T; N]) -> Self {
        Vec::from(items).into()
    }
}
