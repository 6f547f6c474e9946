//! Inverse kinematics to reach, aim, stand and guard.
