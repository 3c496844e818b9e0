//! Every key that YuniKorn decodes, and its type.

#[derive(Clone, Copy, Debug)]
pub(super) enum Shape {
    Text,
    /// A string that is often a number, such as a quantity.
    Loose,
    Flag,
    Count,
    Weight,
    /// A list of strings, which a key addresses as one value.
    Names,
    /// Any keys.
    Map(&'static Shape),
    List(&'static Object),
    Object(&'static Object),
    /// Partitions or queues, which keys address by name.
    Named,
}

pub(super) struct Object {
    pub noun: &'static str,
    pub fields: &'static [(&'static str, Shape)],
}

const STRINGS: Shape = Shape::Map(&Shape::Loose);

pub(super) static FILE: Object =
    Object { noun: "the file", fields: &[("partitions", Shape::Named), ("checksum", Shape::Text)] };

pub(super) static PARTITION: Object = Object {
    noun: "a partition",
    fields: &[
        ("name", Shape::Text),
        ("queues", Shape::Named),
        ("placementrules", Shape::List(&RULE)),
        ("limits", Shape::List(&LIMIT)),
        ("preemption", Shape::Object(&PREEMPTION)),
        ("nodesortpolicy", Shape::Object(&NODE_SORTING)),
        ("usergroupresolver", Shape::Object(&RESOLVER)),
    ],
};

pub(super) static QUEUE: Object = Object {
    noun: "a queue",
    fields: &[
        ("name", Shape::Text),
        ("parent", Shape::Flag),
        ("submitacl", Shape::Text),
        ("adminacl", Shape::Text),
        ("maxapplications", Shape::Count),
        ("resources", Shape::Object(&RESOURCES)),
        ("properties", STRINGS),
        ("childtemplate", Shape::Object(&TEMPLATE)),
        ("limits", Shape::List(&LIMIT)),
        ("queues", Shape::Named),
    ],
};

static PREEMPTION: Object =
    Object { noun: "preemption", fields: &[("enabled", Shape::Flag), ("quotapreemptionenabled", Shape::Flag)] };

static NODE_SORTING: Object = Object {
    noun: "nodesortpolicy",
    fields: &[("type", Shape::Text), ("resourceweights", Shape::Map(&Shape::Weight))],
};

static RESOLVER: Object = Object { noun: "usergroupresolver", fields: &[("type", Shape::Text)] };

static RESOURCES: Object = Object { noun: "resources", fields: &[("guaranteed", STRINGS), ("max", STRINGS)] };

static TEMPLATE: Object = Object {
    noun: "a child template",
    fields: &[("maxapplications", Shape::Count), ("properties", STRINGS), ("resources", Shape::Object(&RESOURCES))],
};

static LIMIT: Object = Object {
    noun: "a limit",
    fields: &[
        ("limit", Shape::Text),
        ("users", Shape::Names),
        ("groups", Shape::Names),
        ("maxresources", STRINGS),
        ("maxapplications", Shape::Count),
    ],
};

static RULE: Object = Object {
    noun: "a placement rule",
    fields: &[
        ("name", Shape::Text),
        ("value", Shape::Text),
        ("create", Shape::Flag),
        ("filter", Shape::Object(&FILTER)),
        ("parent", Shape::Object(&RULE)),
    ],
};

static FILTER: Object =
    Object { noun: "a filter", fields: &[("type", Shape::Text), ("users", Shape::Names), ("groups", Shape::Names)] };

impl Object {
    pub fn field(&self, name: &str) -> Option<Shape> {
        self.fields.iter().find(|field| field.0 == name).map(|field| field.1)
    }

    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        self.fields.iter().map(|field| field.0)
    }
}

impl Shape {
    pub fn is_scalar(self) -> bool {
        matches!(self, Self::Text | Self::Loose | Self::Flag | Self::Count | Self::Weight)
    }

    pub fn in_words(self) -> &'static str {
        match self {
            Self::Text | Self::Loose => "a single value",
            Self::Flag => "true or false, without quotes",
            Self::Count => "a whole number from 0 up, without quotes",
            Self::Weight => "a number, without quotes",
            Self::Names => "a list of names",
            Self::List(_) | Self::Named => "a list",
            Self::Map(_) | Self::Object(_) => "a mapping",
        }
    }
}

/// The schema is circular, so it is shown by name.
impl std::fmt::Debug for Object {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(self.noun)
    }
}
