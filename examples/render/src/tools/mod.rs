//! What Render's users ask for, where that takes more than one call.

pub mod find_service;
pub mod recent_logs;
pub mod service_status;
pub mod wait_for_deploy;
