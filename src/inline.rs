//! Inlines a user's closure into every hot loop that calls it.
//!
//! The compiler always inlines a closure that is called in one place. One that several loops call is
//! inlined only if it is short, and the loops otherwise take about four times as long. So every call
//! goes through the one function [`Rule::apply`], which takes the closure in first, and is itself
//! inlined into the loops afterwards. The benchmarks named `closure-` show whether that still works.

/// A closure that takes this tuple of `Arguments`.
pub(crate) trait Rule<Arguments> {
    fn apply(&self, arguments: Arguments);
}

macro_rules! rules {
    ($(($($argument:ident: $type:ident),*))*) => {$(
        impl<$($type,)* F: Fn($($type),*)> Rule<($($type,)*)> for F {
            #[inline(always)]
            fn apply(&self, ($($argument,)*): ($($type,)*)) {
                self($($argument),*);
            }
        }
    )*};
}

rules!((a: A) (a: A, b: B) (a: A, b: B, c: C));

/// Calls `rule`, inlined. Only the speed depends on the compiler doing as the module says.
#[inline(always)]
#[expect(clippy::single_element_loop, reason = "the loop is what hides the function")]
pub(crate) fn call_inlined<A, F: Rule<A>>(rule: &F, arguments: A) {
    // A direct call would be inlined before `apply` has taken the closure in. The loop of one turn
    // hides which function this is until then.
    let mut hidden: Option<fn(&F, A)> = None;
    for function in [F::apply as fn(&F, A)] {
        hidden = Some(function);
    }
    hidden.expect("the loop has one turn")(rule, arguments);
}
