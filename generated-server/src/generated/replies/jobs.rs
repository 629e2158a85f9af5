// Written by `toolmill codegen`. To change it, change the spec or toolmill.toml.

//! The replies of the `jobs` toolset.

use toolmill_runtime::prelude::*;

use super::super::jobs as arguments;
use super::schemas;

/// The reply to `cancel_job`.
pub type CancelJobReply = schemas::Job;

impl Returns for arguments::CancelJob {
    type Reply = CancelJobReply;
}

/// The reply to `get_job`.
pub type GetJobReply = schemas::Job;

impl Returns for arguments::GetJob {
    type Reply = GetJobReply;
}

/// The reply to `list_jobs`.
pub type ListJobsReply = Vec<schemas::Job>;

impl Returns for arguments::ListJobs {
    type Reply = ListJobsReply;
}

/// The reply to `start_job`.
pub type StartJobReply = schemas::Job;

impl Returns for arguments::StartJob {
    type Reply = StartJobReply;
}
