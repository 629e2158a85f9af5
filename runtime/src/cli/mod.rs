//! A generated server's command line.
