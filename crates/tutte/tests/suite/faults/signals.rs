//! NVRTC would put its own handlers in place of the program's, and exit.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use tutte::Tensor;
use tutte::kernel::cubecl::{self, prelude::*};
use tutte::kernel::{arg, launch};

use crate::support::{alone, device};

static CAUGHT: AtomicUsize = AtomicUsize::new(0);

extern "C" fn count(_: libc::c_int) {
    CAUGHT.fetch_add(1, SeqCst);
}

#[cube(launch)]
fn write_constant(output: &mut Array<u32>, #[comptime] constant: u32) {
    output[0] = constant;
}

#[test]
fn a_program_keeps_its_signals_while_kernels_compile() {
    alone("faults::signals::a_program_keeps_its_signals_while_kernels_compile", || {
        let (signals, is_done) = ([libc::SIGINT, libc::SIGTERM], AtomicBool::new(false));
        for signal in signals {
            // SAFETY: the handler only adds to an atomic.
            unsafe { libc::signal(signal, count as *const () as libc::sighandler_t) };
        }
        let sent = std::thread::scope(|scope| {
            let sender = scope.spawn(|| {
                let mut sent = 0;
                while sent < 2 || !is_done.load(SeqCst) {
                    // SAFETY: the signal has a handler.
                    unsafe { libc::raise(signals[sent % 2]) };
                    sent += 1;
                    std::thread::sleep(Duration::from_millis(1));
                }
                sent
            });
            let compiled = std::panic::catch_unwind(|| {
                let output = Tensor::from_slice(&device(), &[0u32]).unwrap();
                // No cache has this kernel.
                launch!(&device(), 1, write_constant(arg(&output), std::process::id())).unwrap();
            });
            is_done.store(true, SeqCst);
            compiled.unwrap();
            sender.join().unwrap()
        });
        assert_eq!(CAUGHT.load(SeqCst), sent);
    });
}
