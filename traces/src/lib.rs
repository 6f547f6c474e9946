//! What a moving weapon touched, where and when.
