//! Prints the hashes.

fn main() {
    println!("{} {} {}", kernels::hash(0), kernels::hash(1), kernels::hash(2));
}
