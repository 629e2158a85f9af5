// Written by `toolmill codegen`. To change it, change the spec or toolmill.toml.

//! The `jobs` toolset.
//!
//! Run slow work in the background.

use toolmill_runtime::prelude::*;

use super::schemas;

object! {
    /// Cancel a running job
    ///
    /// `POST /jobs/{id}/cancel`
    pub struct CancelJob {
        /// The job's id.
        #[path]
        pub id: i64,
    }
}

impl Operation for CancelJob {
    const TOOL: Tool = Tool {
        name: "cancel_job",
        effect: Effect::Destroy,
        toolsets: &["jobs"],
        definition: include_str!("catalogue/cancel_job.json"),
        ..Tool::of::<Self>()
    };

    fn request(&self) -> Request {
        Request::new("POST", "/jobs/{id}/cancel").path("id", &self.id)
    }
}

object! {
    /// Get a job's status and result
    ///
    /// `GET /jobs/{id}`
    pub struct GetJob {
        /// The job's id.
        #[path]
        pub id: i64,
    }
}

impl Operation for GetJob {
    const TOOL: Tool = Tool {
        name: "get_job",
        effect: Effect::Read,
        toolsets: &["jobs"],
        definition: include_str!("catalogue/get_job.json"),
        ..Tool::of::<Self>()
    };

    fn request(&self) -> Request {
        Request::new("GET", "/jobs/{id}").path("id", &self.id)
    }
}

object! {
    /// List jobs
    ///
    /// `GET /jobs`
    pub struct ListJobs {
        pub status: Option<schemas::JobStatus>,
    }
}

impl Operation for ListJobs {
    const TOOL: Tool = Tool {
        name: "list_jobs",
        effect: Effect::Read,
        toolsets: &["jobs"],
        definition: include_str!("catalogue/list_jobs.json"),
        ..Tool::of::<Self>()
    };

    fn request(&self) -> Request {
        Request::new("GET", "/jobs").query("status", &self.status)
    }
}

object! {
    /// Start a job
    ///
    /// Answers at once, while the job runs on. Get the job later for its result.
    ///
    /// Example: {"task":{"below":1000000,"kind":"count_primes"}}
    ///
    /// `POST /jobs`
    pub struct StartJob {
        /// The work to do.
        #[required]
        pub task: schemas::Task,
    }
}

impl Operation for StartJob {
    const TOOL: Tool = Tool {
        name: "start_job",
        effect: Effect::Write,
        toolsets: &["jobs"],
        definition: include_str!("catalogue/start_job.json"),
        ..Tool::of::<Self>()
    };

    fn request(&self) -> Request {
        let body = Body::json("application/json").required().field("task", &self.task);
        Request::new("POST", "/jobs").body(body)
    }
}

pub(super) const TOOLS: &[Tool] = &[
    CancelJob::TOOL,
    GetJob::TOOL,
    ListJobs::TOOL,
    StartJob::TOOL,
];
