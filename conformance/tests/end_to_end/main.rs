//! The real binary against real drivers and the faulty library. See `docs/testing.md`.

mod support;

mod architecture;
mod baseline;
mod blocking;
mod checks;
mod claims;
mod containment;
mod cpu;
mod cuda;
mod debugging;
mod each_function;
mod exemptions;
mod explain;
mod filing;
mod helping;
mod info;
mod interruption;
mod level_zero;
mod library;
mod limits;
mod loading;
mod native;
mod objects;
mod opencl;
mod outputs;
mod page;
mod real_drivers;
mod releases;
mod reporting;
mod selection;
mod stress;
mod test_target;
mod values;
mod vendor_header;
mod week;
