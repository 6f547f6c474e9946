//! Motors that pull rigid bodies toward an animated pose, and springs for loose parts.
