//! What a piece of code does besides giving a value.

#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub(crate) struct Effects(u32);

impl Effects {
    pub const NONE: Self = Self(0);
    /// Looks at the board, the turn or a state.
    pub const READS: Self = Self(1);
    /// Runs an operation or assigns to a state.
    pub const WRITES: Self = Self(1 << 1);
    pub const REQUIRES: Self = Self(1 << 2);
    pub const AGAIN: Self = Self(1 << 3);
    /// Reads a top-level `var`.
    pub const VARIABLES: Self = Self(1 << 4);
    /// Input, output, `random`, or an assignment to a top-level `var`: cannot be done twice
    /// unnoticed.
    pub const OUTSIDE: Self = Self(1 << 5);
    /// Makes moves or other top-level commands.
    pub const COMMANDS: Self = Self(1 << 6);
    /// Asks a question, or whether the game is over.
    pub const ASKS: Self = Self(1 << 7);
    /// Names a piece, mark, state or rule, and so cannot outlive the world.
    pub const WORLD: Self = Self(1 << 8);
    /// Calls a `fn`. That may gain effects later, by `redefine` or further down its own body, so
    /// code that runs must take a call to be able to do anything.
    pub const CALLS: Self = Self(1 << 9);

    /// Assigns to a variable. A call has this only for top-level ones.
    pub const ASSIGNS: Self = Self(1 << 10);
    /// Runs an operation on the board, which may be refused.
    pub const OPERATES: Self = Self(1 << 11);
    /// Holds a `break`, `continue` or `return`. A call never has this.
    pub const JUMPS: Self = Self(1 << 12);

    /// Holds a `stop`.
    pub const STOPS: Self = Self(1 << 13);
    /// Reads `stuck`, which runs the rules.
    pub const STUCK: Self = Self(1 << 14);
    /// Holds a `written`.
    pub const WRITTEN: Self = Self(1 << 15);
    /// Calls `repeats`.
    pub const REPEATS: Self = Self(1 << 16);
    /// Holds a `weight`.
    pub const WEIGHS: Self = Self(1 << 17);
    /// May put one piece on another.
    pub const PILES: Self = Self(1 << 18);
    /// Holds a `next`.
    pub const NEXT: Self = Self(1 << 19);
    /// Asks a question other than how the game has ended.
    pub const SEARCHES: Self = Self(1 << 20);
    /// Calls `knowledge`.
    pub const KNOWS: Self = Self(1 << 21);
    /// Holds a `picked`.
    pub const PICKED: Self = Self(1 << 22);
    /// What any question but one about the result has.
    pub const QUESTION: Self = Self::ASKS.with(Self::SEARCHES);

    pub const NOT_IN_ENDINGS: Self = Self::VARIABLES
        .with(Self::OUTSIDE)
        .with(Self::STOPS)
        .with(Self::COMMANDS)
        .with(Self::ASKS);
    pub const NOT_IN_RULES: Self = Self::NOT_IN_ENDINGS.with(Self::STUCK);
    /// These say something of the move that is being made.
    pub const ONLY_IN_RULES: Self = Self::AGAIN
        .with(Self::NEXT)
        .with(Self::WRITTEN)
        .with(Self::PICKED)
        .with(Self::WEIGHS);
    /// A world takes note of these.
    pub const COSTLY: Self = Self::WRITTEN
        .with(Self::PICKED)
        .with(Self::REPEATS)
        .with(Self::PILES)
        .with(Self::WEIGHS);
    pub const CHANGES_POSITION: Self = Self::WRITES
        .with(Self::REQUIRES)
        .with(Self::ONLY_IN_RULES)
        .with(Self::COMMANDS);

    /// Code with none of these gives the same value again at no cost worth counting.
    pub const UNREPEATABLE: Self = Self::CHANGES_POSITION
        .with(Self::OUTSIDE)
        .with(Self::ASKS)
        .with(Self::CALLS)
        .with(Self::ASSIGNS);

    pub const fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub const fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    pub fn among(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    #[inline]
    pub fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}
