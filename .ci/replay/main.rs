//! Prints the hash on this machine.

// rapier3d 0.36 takes the centre of a joint limit through the platform's `sin_cos`, also with `enhanced-determinism`.
// These take the platform's place for the whole program. WebAssembly has `libm`'s already.
#[unsafe(no_mangle)]
extern "C" fn sinf(x: f32) -> f32 {
    libm::sinf(x)
}

#[unsafe(no_mangle)]
extern "C" fn cosf(x: f32) -> f32 {
    libm::cosf(x)
}

#[unsafe(no_mangle)]
extern "C" fn sincosf(x: f32, sin: &mut f32, cos: &mut f32) {
    (*sin, *cos) = (libm::sinf(x), libm::cosf(x));
}

fn main() {
    println!("{}", replay::hash());
}
