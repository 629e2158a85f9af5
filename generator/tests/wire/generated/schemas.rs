// Written by `toolmill codegen`. To change it, change the spec or toolmill.toml.

//! The schemas that the spec gives a name, which tools share.

use toolmill_runtime::prelude::*;

one_of! {
    /// The schema `Block`.
    pub enum Block {
        Row(block::Row),
        Column(block::Column),
    }
}

/// The types in [`Block`].
pub mod block {
    use toolmill_runtime::prelude::*;

    object! {
        pub struct Column {
            pub children: Option<Vec<super::Block>>,
            #[constant]
            pub kind: ColumnKind,
            #[undeclared]
            pub extra: Map<Value>,
        }
    }

    choice! {
        pub enum ColumnKind {
            Column = "column",
        }
    }

    object! {
        pub struct Row {
            pub children: Option<Vec<super::Block>>,
            #[constant]
            pub kind: RowKind,
            #[undeclared]
            pub extra: Map<Value>,
        }
    }

    choice! {
        pub enum RowKind {
            Row = "row",
        }
    }
}

object! {
    /// The schema `Filter`.
    pub struct Filter {
        pub all: Option<Vec<Filter>>,
        pub band: Option<Nullable<filter::Band>>,
        pub not: Option<Box<Filter>>,
        #[undeclared]
        pub extra: Map<Value>,
    }
}

/// The types in [`Filter`].
pub mod filter {
    use toolmill_runtime::prelude::*;

    choice! {
        pub enum Band {
            U = "U",
            B = "B",
            V = "V",
        }
    }
}

one_of! {
    /// The schema `Nest`.
    pub enum Nest {
        Of(Vec<Nest>),
    }
}

object! {
    /// The schema `Option`.
    pub struct OptionSchema {
        pub some: Option<String>,
        #[undeclared]
        pub extra: Map<Value>,
    }
}

object! {
    /// The schema `Point`.
    pub struct Point {
        pub dec: Option<Number>,
        pub ra: Option<Number>,
    }
}

one_of! {
    /// The schema `Target`.
    pub enum Target {
        Star(target::Star),
        Comet(target::Comet),
    }
}

/// The types in [`Target`].
pub mod target {
    use toolmill_runtime::prelude::*;

    object! {
        pub struct Comet {
            #[constant]
            pub kind: CometKind,
            pub period: Option<Integer>,
            #[undeclared]
            pub extra: Map<Value>,
        }
    }

    choice! {
        pub enum CometKind {
            Comet = "Comet",
        }
    }

    object! {
        pub struct Star {
            #[constant]
            pub kind: StarKind,
            #[required]
            pub magnitude: Number,
            #[undeclared]
            pub extra: Map<Value>,
        }
    }

    choice! {
        pub enum StarKind {
            Star = "star",
        }
    }
}

object! {
    /// The schema `Tree`.
    pub struct Tree {
        pub left: Option<Box<Tree>>,
        #[required]
        pub size: Integer,
    }
}

/// The schema `Words`.
pub type Words = Vec<String>;
