//! Prints the hash on this machine.

fn main() {
    println!("{}", replay::hash());
}
