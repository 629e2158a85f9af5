//! Time, without a tie to one executor.
