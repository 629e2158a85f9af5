//! What the engine gives up before it reads a script.
//!
//! QuickJS is C, so the engine is treated as if a script could take it over.

use std::io;

/// Whether this platform has a system call filter.
#[cfg(feature = "cli")]
pub const IS_SUPPORTED: bool = cfg!(all(
    target_os = "linux",
    any(target_arch = "x86_64", target_arch = "aarch64", target_arch = "riscv64")
));

/// Confines this process. Returns whether its system calls are filtered.
pub fn confine() -> io::Result<bool> {
    #[cfg(target_os = "linux")]
    close_inherited_files();
    #[cfg(unix)]
    limit_resources()?;
    Ok(filter_system_calls().is_ok())
}

/// Closes what the server's own parent left open. All that Rust opens is close-on-exec, so the
/// other descriptors have no owner here. Without /proc they stay, and the filter keeps them unused.
#[cfg(target_os = "linux")]
fn close_inherited_files() {
    use std::fs;

    let inherited = |entry: fs::DirEntry| {
        let info = fs::read_to_string(entry.path()).ok()?;
        let flags = info.lines().find_map(|line| line.strip_prefix("flags:"))?;
        let flags = libc::c_int::from_str_radix(flags.trim(), 8).ok()?;
        let descriptor: libc::c_int = entry.file_name().to_str()?.parse().ok()?;
        (descriptor > libc::STDERR_FILENO && flags & libc::O_CLOEXEC == 0).then_some(descriptor)
    };
    let entries = fs::read_dir("/proc/self/fdinfo").into_iter().flatten().flatten();
    for descriptor in entries.filter_map(inherited) {
        nix::unistd::close(descriptor).ok();
    }
}

#[cfg(unix)]
fn limit_resources() -> nix::Result<()> {
    use nix::sys::resource::{Resource, getrlimit, rlim_t, setrlimit};

    use crate::script::limits;

    let lower = |resource, soft: rlim_t, hard: rlim_t| {
        let (_, inherited) = getrlimit(resource)?;
        setrlimit(resource, soft.min(inherited), hard.min(inherited))
    };
    let seconds = limits::CPU.as_secs() as rlim_t;
    // The soft limit sends SIGXCPU, by which the server knows the cause.
    lower(Resource::RLIMIT_CPU, seconds, seconds + 1)?;
    // QuickJS counts its own heap. This also bounds messages, and an engine that was taken over.
    #[cfg(target_os = "linux")]
    lower(Resource::RLIMIT_DATA, 2 * limits::HEAP as rlim_t, 2 * limits::HEAP as rlim_t)?;
    lower(Resource::RLIMIT_CORE, 0, 0)?;
    lower(Resource::RLIMIT_NOFILE, 0, 0)
}

/// Allows reading stdin, writing stdout, managing memory that can't be executed, and little else.
#[cfg(all(
    target_os = "linux",
    any(target_arch = "x86_64", target_arch = "aarch64", target_arch = "riscv64")
))]
fn filter_system_calls() -> Result<(), seccompiler::Error> {
    use std::collections::BTreeMap;

    use seccompiler::SeccompCmpOp::{Eq, MaskedEq};
    use seccompiler::{
        BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCondition, SeccompFilter, SeccompRule,
    };

    const UNCONDITIONAL: &[libc::c_long] = &[
        libc::SYS_brk,
        libc::SYS_clock_gettime,
        libc::SYS_exit,
        libc::SYS_exit_group,
        libc::SYS_futex,
        libc::SYS_gettimeofday,
        libc::SYS_madvise,
        libc::SYS_mremap,
        libc::SYS_munmap,
        libc::SYS_restart_syscall,
        libc::SYS_rt_sigreturn,
        // Under `#[tokio::main]`, worker threads are starting or idle. They abort without these.
        libc::SYS_epoll_pwait,
        #[cfg(target_arch = "x86_64")]
        libc::SYS_epoll_wait,
        libc::SYS_getrandom,
        libc::SYS_rseq,
        libc::SYS_rt_sigprocmask,
        libc::SYS_sched_getaffinity,
        libc::SYS_sched_yield,
        libc::SYS_set_robust_list,
        libc::SYS_sigaltstack,
    ];
    let argument = |index, operator, value: libc::c_int| {
        SeccompCondition::new(index, SeccompCmpArgLen::Dword, operator, value as u64)
    };
    let not_executable = argument(2, MaskedEq(libc::PROT_EXEC as u64), 0)?;
    let anonymous = argument(3, MaskedEq(libc::MAP_ANONYMOUS as u64), libc::MAP_ANONYMOUS)?;
    let conditional = [
        (libc::SYS_read, vec![argument(0, Eq, libc::STDIN_FILENO)?]),
        (libc::SYS_write, vec![argument(0, Eq, libc::STDOUT_FILENO)?]),
        (libc::SYS_mmap, vec![not_executable.clone(), anonymous]),
        (libc::SYS_mprotect, vec![not_executable]),
    ];

    let mut rules: BTreeMap<_, _> = UNCONDITIONAL.iter().map(|&call| (call, Vec::new())).collect();
    for (call, conditions) in conditional {
        rules.insert(call, vec![SeccompRule::new(conditions)?]);
    }
    // An error rather than a kill: libc looks for a time zone file, and does without.
    let otherwise = SeccompAction::Errno(libc::EPERM as u32);
    let architecture = std::env::consts::ARCH.try_into()?;
    let filter = SeccompFilter::new(rules, otherwise, SeccompAction::Allow, architecture)?;
    seccompiler::apply_filter_all_threads(&BpfProgram::try_from(filter)?)
}

#[cfg(not(all(
    target_os = "linux",
    any(target_arch = "x86_64", target_arch = "aarch64", target_arch = "riscv64")
)))]
fn filter_system_calls() -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}
