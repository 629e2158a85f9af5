// Written by `toolmill codegen`. To change it, change the spec or toolmill.toml.

//! The `request` toolset.

#![allow(deprecated)]

use toolmill_runtime::prelude::*;

use super::schemas;

object! {
    /// Annotate plate (POST /plates/notes).
    pub struct AnnotatePlate {
        pub centre: Option<schemas::Point>,
        pub labels: Option<schemas::Words>,
        pub notes: Option<String>,
        pub scans: Option<Vec<Binary>>,
        /// The names of the files in `scans`, in order.
        pub scans_filenames: Option<Vec<String>>,
    }
}

impl Operation for AnnotatePlate {
    const TOOL: Tool = Tool {
        name: "annotate_plate",
        effect: Effect::Write,
        toolsets: &["request"],
        definition: include_str!("catalogue/annotate_plate.json"),
        ..Tool::of::<Self>()
    };

    fn request(&self) -> Request {
        let body = Body::multipart("multipart/form-data")
            .part("centre", "application/geo+json")
            .style("labels", Style::FORM)
            .part("notes", "text/markdown")
            .file("scans", "image/*")
            .field("centre", &self.centre)
            .field("labels", &self.labels)
            .field("notes", &self.notes)
            .field("scans", &self.scans)
            .filename("scans", &self.scans_filenames);
        Request::new("POST", "/plates/notes").body(body)
    }
}

object! {
    /// Append log (POST /log).
    pub struct AppendLog {
        pub body: Option<Vec<schemas::Point>>,
    }
}

impl Operation for AppendLog {
    const TOOL: Tool = Tool {
        name: "append_log",
        effect: Effect::Write,
        toolsets: &["request"],
        definition: include_str!("catalogue/append_log.json"),
        ..Tool::of::<Self>()
    };

    fn request(&self) -> Request {
        let body = Body::json_lines("application/jsonl").content(&self.body);
        Request::new("POST", "/log").body(body)
    }
}

object! {
    /// Book (POST /bookings).
    pub struct Book {
        /// Where the telescope points.
        pub centre: Option<schemas::Point>,
        pub guests: Option<Vec<book::GuestsItem>>,
        pub night: Option<String>,
    }
}

impl Operation for Book {
    const TOOL: Tool = Tool {
        name: "book",
        effect: Effect::Write,
        toolsets: &["request"],
        definition: include_str!("catalogue/book.json"),
        ..Tool::of::<Self>()
    };

    fn request(&self) -> Request {
        let body = Body::form("application/x-www-form-urlencoded")
            .style("guests", Style::BRACKETS)
            .field("centre", &self.centre)
            .field("guests", &self.guests)
            .field("night", &self.night);
        Request::new("POST", "/bookings").body(body)
    }
}

/// The types in [`Book`].
pub mod book {
    use toolmill_runtime::prelude::*;

    object! {
        pub struct GuestsItem {
            pub name: Option<String>,
            #[undeclared]
            pub extra: Map<Value>,
        }
    }
}

object! {
    /// Draw (POST /drawings).
    pub struct Draw {
        pub anything: Option<Value>,
        pub city: Option<String>,
        pub colour: Option<draw::Colour>,
        pub contact: Option<draw::Contact>,
        pub count: Option<i64>,
        #[name = "dryRun"]
        pub dry_run: Option<bool>,
        pub grade: Option<Integer>,
        pub id: Option<draw::Id>,
        pub labels: Option<Map<String>>,
        pub limit: Option<Nullable<Integer>>,
        pub name: Option<String>,
        pub note: Option<Nullable<String>>,
        pub nothing: Option<Map<Value>>,
        pub ratio: Option<Number>,
        pub shapes: Option<Vec<draw::ShapesItem>>,
        pub size: Option<draw::Size>,
        pub street: Option<String>,
        pub tree: Option<Box<schemas::Tree>>,
    }
}

impl Operation for Draw {
    const TOOL: Tool = Tool {
        name: "draw",
        effect: Effect::Write,
        toolsets: &["request"],
        definition: include_str!("catalogue/draw.json"),
        ..Tool::of::<Self>()
    };

    fn request(&self) -> Request {
        let body = Body::json("application/json")
            .required()
            .field("anything", &self.anything)
            .field("city", &self.city)
            .field("colour", &self.colour)
            .field("contact", &self.contact)
            .field("count", &self.count)
            .field("dryRun", &self.dry_run)
            .field("grade", &self.grade)
            .field("id", &self.id)
            .field("labels", &self.labels)
            .field("limit", &self.limit)
            .field("name", &self.name)
            .field("note", &self.note)
            .field("nothing", &self.nothing)
            .field("ratio", &self.ratio)
            .field("shapes", &self.shapes)
            .field("size", &self.size)
            .field("street", &self.street)
            .field("tree", &self.tree);
        Request::new("POST", "/drawings").body(body)
    }
}

/// The types in [`Draw`].
pub mod draw {
    use toolmill_runtime::prelude::*;

    choice! {
        pub enum Colour {
            Red = "red",
            Green = "green",
            Blue = "blue",
            Cyan = "cyan",
            Black = "black",
            White = "white",
        }
    }

    one_of! {
        pub enum Contact {
            Email(ContactEmail),
            Phone(ContactPhone),
        }
    }

    object! {
        pub struct ContactEmail {
            #[required]
            pub address: String,
            pub urgent: Option<bool>,
        }
    }

    object! {
        pub struct ContactPhone {
            #[required]
            pub number: String,
            pub urgent: Option<bool>,
        }
    }

    one_of! {
        pub enum Id {
            Integer(Integer),
            String(String),
        }
    }

    one_of! {
        pub enum ShapesItem {
            Circle(ShapesItemCircle),
            Square(ShapesItemSquare),
        }
    }

    object! {
        pub struct ShapesItemCircle {
            #[constant]
            pub kind: ShapesItemCircleKind,
            pub label: Option<String>,
            #[required]
            pub radius: Integer,
            #[undeclared]
            pub extra: Map<Value>,
        }
    }

    choice! {
        pub enum ShapesItemCircleKind {
            Circle = "circle",
        }
    }

    object! {
        pub struct ShapesItemSquare {
            #[constant]
            pub kind: ShapesItemSquareKind,
            pub label: Option<String>,
            #[required]
            pub side: Integer,
            #[undeclared]
            pub extra: Map<Value>,
        }
    }

    choice! {
        pub enum ShapesItemSquareKind {
            Square = "square",
        }
    }

    one_of! {
        pub enum Size {
            Auto(SizeAuto),
            Integer(Integer),
        }
    }

    choice! {
        pub enum SizeAuto {
            Auto = "auto",
        }
    }
}

object! {
    /// Index plates (PUT /plates/index).
    pub struct IndexPlates {
        pub plates: Option<Vec<Integer>>,
    }
}

impl Operation for IndexPlates {
    const TOOL: Tool = Tool {
        name: "index_plates",
        effect: Effect::Destroy,
        toolsets: &["request"],
        definition: include_str!("catalogue/index_plates.json"),
        ..Tool::of::<Self>()
    };

    fn request(&self) -> Request {
        let body = Body::xml("application/xml", Self::TOOL.definition)
            .field("plates", &self.plates);
        Request::new("PUT", "/plates/index").body(body)
    }
}

object! {
    /// Merge exposures (POST /nights/{site}/{night}/merges).
    ///
    /// Deprecated.
    #[deprecated = "the API deprecates it"]
    pub struct MergeExposures {
        #[path]
        pub site: String,
        #[path]
        pub night: Date,
        pub at: Option<Nullable<DateTime>>,
        #[required]
        pub duplicate: Uuid,
        /// The exposure that stays.
        #[required]
        pub keep: Uuid,
        #[deprecated = "the API deprecates it"]
        pub quietly: Option<bool>,
    }
}

impl Operation for MergeExposures {
    const TOOL: Tool = Tool {
        name: "merge_exposures",
        effect: Effect::Write,
        toolsets: &["request"],
        definition: include_str!("catalogue/merge_exposures.json"),
        ..Tool::of::<Self>()
    };

    fn request(&self) -> Request {
        let body = Body::json("application/json")
            .required()
            .field("at", &self.at)
            .field("duplicate", &self.duplicate)
            .field("keep", &self.keep)
            .field("quietly", &self.quietly);
        Request::new("POST", "/nights/{site}/{night}/merges")
            .path("site", &self.site)
            .path("night", &self.night)
            .body(body)
    }
}

object! {
    /// Replace log (PUT /log).
    pub struct ReplaceLog {
        #[required]
        pub body: String,
    }
}

impl Operation for ReplaceLog {
    const TOOL: Tool = Tool {
        name: "replace_log",
        effect: Effect::Destroy,
        toolsets: &["request"],
        definition: include_str!("catalogue/replace_log.json"),
        ..Tool::of::<Self>()
    };

    fn request(&self) -> Request {
        let body = Body::text("text/csv").content(&self.body);
        Request::new("PUT", "/log").body(body)
    }
}

object! {
    /// Replace plate (PUT /plates/raw).
    pub struct ReplacePlate {
        #[required]
        pub body: Binary,
    }
}

impl Operation for ReplacePlate {
    const TOOL: Tool = Tool {
        name: "replace_plate",
        effect: Effect::Destroy,
        toolsets: &["request"],
        definition: include_str!("catalogue/replace_plate.json"),
        ..Tool::of::<Self>()
    };

    fn request(&self) -> Request {
        let body = Body::binary("image/gif, image/png").content(&self.body);
        Request::new("PUT", "/plates/raw").body(body)
    }
}

object! {
    /// Ends */ a comment, and links \[nowhere\] to
    ///
    /// - An item that goes on lazily
    ///
    /// compile_error!("a description must never run");
    ///
    /// `POST /names`
    pub struct RequestArgs {
        #[name = "2mass"]
        pub n2mass: Option<request_args::N2mass>,
        #[name = "fooBar"]
        pub foo_bar_camel: Option<Integer>,
        pub foo_bar: Option<String>,
        #[name = "new"]
        pub new_: Option<bool>,
        #[name = "self"]
        pub self_: Option<request_args::SelfField>,
        #[name = "type"]
        pub r#type: Option<schemas::OptionSchema>,
    }
}

impl Operation for RequestArgs {
    const TOOL: Tool = Tool {
        name: "request",
        effect: Effect::Write,
        toolsets: &["request"],
        definition: include_str!("catalogue/request.json"),
        ..Tool::of::<Self>()
    };

    fn request(&self) -> Request {
        let body = Body::json("application/json")
            .required()
            .field("2mass", &self.n2mass)
            .field("fooBar", &self.foo_bar_camel)
            .field("foo_bar", &self.foo_bar)
            .field("new", &self.new_)
            .field("self", &self.self_)
            .field("type", &self.r#type);
        Request::new("POST", "/names").body(body)
    }
}

/// The types in [`RequestArgs`].
pub mod request_args {
    use toolmill_runtime::prelude::*;

    object! {
        pub struct N2mass {
            #[name = "@id"]
            pub at_id: Option<String>,
            pub extra: Option<String>,
            pub id: Option<Integer>,
            #[undeclared]
            pub extra_: Map<Value>,
        }
    }

    choice! {
        pub enum SelfField {
            Plus1 = "+1",
            Minus1 = "-1",
            Empty = "",
            ABKebab = "a-b",
            ABSnake = "a_b",
            SelfValue = "Self",
            N1_2 = "1.2",
            N12 = "12",
            HuiXing = "彗星",
        }
    }
}

object! {
    /// Save values (POST /values).
    pub struct SaveValues {
        pub a_name_so_long_that_the_formatter_has_to_wrap_its_type: Option<
            save_values::ANameSoLongThatTheFormatterHasToWrapItsType,
        >,
        pub anything: Option<Value>,
        pub centre: Option<Nullable<schemas::Point>>,
        pub count: Option<Integer>,
        pub either: Option<save_values::Either>,
        pub filter: Option<Box<schemas::Filter>>,
        pub flux: Option<Number>,
        pub fluxes: Option<Map<Nullable<Number>>>,
        pub nest: Option<Box<schemas::Nest>>,
        pub note: Option<Nullable<String>>,
        pub overlap: Option<save_values::Overlap>,
        pub pair: Option<Vec<save_values::PairItem>>,
        #[required]
        pub seen: Nullable<String>,
        pub serial: Option<u64>,
        pub target: Option<schemas::Target>,
    }
}

impl Operation for SaveValues {
    const TOOL: Tool = Tool {
        name: "save_values",
        effect: Effect::Write,
        toolsets: &["request"],
        definition: include_str!("catalogue/save_values.json"),
        ..Tool::of::<Self>()
    };

    fn request(&self) -> Request {
        let body = Body::json("application/json")
            .required()
            .field(
                "a_name_so_long_that_the_formatter_has_to_wrap_its_type",
                &self.a_name_so_long_that_the_formatter_has_to_wrap_its_type,
            )
            .field("anything", &self.anything)
            .field("centre", &self.centre)
            .field("count", &self.count)
            .field("either", &self.either)
            .field("filter", &self.filter)
            .field("flux", &self.flux)
            .field("fluxes", &self.fluxes)
            .field("nest", &self.nest)
            .field("note", &self.note)
            .field("overlap", &self.overlap)
            .field("pair", &self.pair)
            .field("seen", &self.seen)
            .field("serial", &self.serial)
            .field("target", &self.target);
        Request::new("POST", "/values").body(body)
    }
}

/// The types in [`SaveValues`].
pub mod save_values {
    use toolmill_runtime::prelude::*;

    object! {
        pub struct ANameSoLongThatTheFormatterHasToWrapItsType {
            #[required]
            pub another_name_that_is_long_enough: Vec<
                ANameSoLongThatTheFormatterHasToWrapItsTypeAnotherNameThatIsLongEnoughItem,
            >,
            #[undeclared]
            pub extra: Map<ANameSoLongThatTheFormatterHasToWrapItsTypeEntry>,
        }
    }

    choice! {
        pub enum ANameSoLongThatTheFormatterHasToWrapItsTypeAnotherNameThatIsLongEnoughItem {
            A = "a",
        }
    }

    one_of! {
        pub enum ANameSoLongThatTheFormatterHasToWrapItsTypeEntry {
            ABranchWithATitleLongEnough(
                ANameSoLongThatTheFormatterHasToWrapItsTypeEntryABranchWithATitleLongEnough,
            ),
            Integer(Integer),
        }
    }

    pub type ANameSoLongThatTheFormatterHasToWrapItsTypeEntryABranchWithATitleLongEnough = ANameSoLongThatTheFormatterHasToWrapItsTypeAnotherNameThatIsLongEnoughItem;

    one_of! {
        pub enum Either {
            Array(Vec<bool>),
            Integer(Integer),
            String(String),
        }
    }

    one_of! {
        pub enum Overlap {
            Object(OverlapObject),
            Object2(OverlapObject2),
        }
    }

    object! {
        pub struct OverlapObject {
            pub a: Option<Integer>,
        }
    }

    object! {
        pub struct OverlapObject2 {
            pub a: Option<Number>,
            pub b: Option<String>,
            #[undeclared]
            pub extra: Map<Value>,
        }
    }

    one_of! {
        pub enum PairItem {
            Integer(Integer),
            Choice(PairItemChoice),
        }
    }

    choice! {
        pub enum PairItemChoice {
            J = "J",
            K = "K",
        }
    }
}

object! {
    /// Search log (GET /log).
    pub struct SearchLog {
        pub near: Option<schemas::Point>,
    }
}

impl Operation for SearchLog {
    const TOOL: Tool = Tool {
        name: "search_log",
        effect: Effect::Read,
        toolsets: &["request"],
        definition: include_str!("catalogue/search_log.json"),
        ..Tool::of::<Self>()
    };

    fn request(&self) -> Request {
        Request::new("GET", "/log")
            .query_string_as("near", &self.near, Style::FORM.exploded())
    }
}

object! {
    /// Sign log (PATCH /log).
    pub struct SignLog {
        pub by: Option<String>,
    }
}

impl Operation for SignLog {
    const TOOL: Tool = Tool {
        name: "sign_log",
        effect: Effect::Write,
        toolsets: &["request"],
        definition: include_str!("catalogue/sign_log.json"),
        ..Tool::of::<Self>()
    };

    fn request(&self) -> Request {
        let body = Body::json("application/json")
            .required()
            .field("by", &self.by)
            .field(
                "seal",
                &json!(
                    { "marks" : [- 1, 2.5, 9007199254740993i64, true], "say \"hi\"" : "a\nb"
                    }
                ),
            );
        Request::new("PATCH", "/log").body(body)
    }
}

object! {
    /// Stack (POST /drawings/blocks).
    pub struct Stack {
        pub block: Option<Box<schemas::Block>>,
    }
}

impl Operation for Stack {
    const TOOL: Tool = Tool {
        name: "stack",
        effect: Effect::Write,
        toolsets: &["request"],
        definition: include_str!("catalogue/stack.json"),
        ..Tool::of::<Self>()
    };

    fn request(&self) -> Request {
        let body = Body::json("application/json").required().field("block", &self.block);
        Request::new("POST", "/drawings/blocks").body(body)
    }
}

object! {
    /// Styles (GET /styles/{plain}/{dots}/{pairs}/{file}).
    pub struct Styles {
        #[path]
        pub plain: String,
        #[path]
        pub dots: schemas::Words,
        #[path]
        pub pairs: schemas::Point,
        #[path]
        pub file: String,
        pub commas: Option<schemas::Words>,
        pub deep: Option<Map<Value>>,
        pub each: Option<schemas::Words>,
        pub json: Option<schemas::Point>,
        pub page_size: Option<Integer>,
        pub pipes: Option<schemas::Words>,
        pub point: Option<schemas::Point>,
        pub raw: Option<String>,
        pub spaces: Option<schemas::Words>,
        #[name = "X-Bands"]
        pub x_bands: Option<schemas::Words>,
        pub dome: Option<String>,
        pub seat: Option<String>,
    }
}

impl Operation for Styles {
    const TOOL: Tool = Tool {
        name: "styles",
        effect: Effect::Read,
        toolsets: &["request"],
        definition: include_str!("catalogue/styles.json"),
        ..Tool::of::<Self>()
    };

    fn request(&self) -> Request {
        Request::new("GET", "/styles/{plain}/{dots}/{pairs}/{file}")
            .path("plain", &self.plain)
            .path_as("dots", &self.dots, Style::LABEL.exploded())
            .path_as("pairs", &self.pairs, Style::MATRIX.exploded())
            .path_as("file", &self.file, Style::SIMPLE.multi_segment())
            .query_as("commas", &self.commas, Style::FORM)
            .query_as("deep", &self.deep, Style::BRACKETS)
            .query("each", &self.each)
            .query_as("json", &self.json, Style::JSON)
            .query("page[size]", &self.page_size)
            .query_as("pipes", &self.pipes, Style::PIPES)
            .query_as("point", &self.point, Style::FORM)
            .query_as("raw", &self.raw, Style::FORM.exploded().allow_reserved())
            .query_as("spaces", &self.spaces, Style::SPACES)
            .header("X-Bands", &self.x_bands)
            .cookie("dome", &self.dome)
            .cookie_as("seat", &self.seat, Style::FORM.exploded().verbatim())
    }
}

object! {
    /// Upload plate (POST /plates?format=fits#upload).
    pub struct UploadPlate {
        pub centre: Option<schemas::Point>,
        pub image: Option<Binary>,
        pub labels: Option<schemas::Words>,
        /// The name of the file in `image`.
        pub image_filename: Option<String>,
    }
}

impl Operation for UploadPlate {
    const TOOL: Tool = Tool {
        name: "upload_plate",
        effect: Effect::Write,
        toolsets: &["request"],
        definition: include_str!("catalogue/upload_plate.json"),
        ..Tool::of::<Self>()
    };

    fn request(&self) -> Request {
        let body = Body::multipart("multipart/form-data")
            .required()
            .file("image", "image/*")
            .field("centre", &self.centre)
            .field("image", &self.image)
            .field("labels", &self.labels)
            .filename("image", &self.image_filename);
        Request::new("POST", "/plates?format=fits").body(body)
    }
}

pub(super) const TOOLS: &[Tool] = &[
    AnnotatePlate::TOOL,
    AppendLog::TOOL,
    Book::TOOL,
    Draw::TOOL,
    IndexPlates::TOOL,
    MergeExposures::TOOL,
    ReplaceLog::TOOL,
    ReplacePlate::TOOL,
    RequestArgs::TOOL,
    SaveValues::TOOL,
    SearchLog::TOOL,
    SignLog::TOOL,
    Stack::TOOL,
    Styles::TOOL,
    UploadPlate::TOOL,
];
