//! Declarations that compile only while an item has the shape that they state.

/// The type implements each of the traits.
macro_rules! implements {
    ($type:ty: $($bounds:tt)+) => {
        const _: () = {
            fn check<T: $($bounds)+>() {}
            let _ = check::<$type>;
        };
    };
}

/// The struct has these public fields, with exactly these types.
macro_rules! fields {
    ($type:ty { $($field:ident: $held:ty),+ $(,)? }) => {
        const _: fn(&$type) = |value| {
            $(let _: *const $held = &raw const value.$field;)+
        };
    };
}

/// The enum has these variants. One with named fields ends in `..` if it may gain more.
macro_rules! variants {
    ($type:ident { $($variant:ident $(($($item:ty),+))? $({ $($named:tt)+ })?),+ $(,)? }) => {
        $(variants!(@one $type $variant $(($($item),+))? $({ $($named)+ })?);)+
    };
    (@one $type:ident $variant:ident) => {
        const _: fn() -> $type = || $type::$variant;
    };
    (@one $type:ident $variant:ident ($($item:ty),+)) => {
        const _: fn($($item),+) -> $type = $type::$variant;
    };
    (@one $type:ident $variant:ident { $($field:ident: $held:ty),+ }) => {
        const _: fn($($held),+) -> $type = |$($field),+| $type::$variant { $($field),+ };
    };
    (@one $type:ident $variant:ident { $($field:ident: $held:ty,)+ .. }) => {
        const _: fn(&$type) = |value| {
            if let $type::$variant { $($field,)+ .. } = value {
                $(let _: *const $held = $field;)+
            }
        };
    };
}

/// The type or module has functions that take all of these arguments and give these results.
/// A method's receiver is its first argument, `this`.
macro_rules! functions {
    ($owner:ident { $(
        fn $name:ident $(<$life:lifetime>)? ($($argument:ident: $type:ty),* $(,)?) $(-> $result:ty)?;
    )+ }) => {
        $(const _: () = {
            fn released $(<$life>)? ($($argument: $type),*) $(-> $result)? {
                $owner::$name($($argument),*)
            }
        };)+
    };
}
