//! The archive through its public interface.

mod damage;
mod golden;
mod keys;
mod patches;
mod plain_reader;
mod reading;
mod samples;
mod sharing;
mod writing;
