//! Powered ragdolls from a skeleton, from standing to limp and back.
