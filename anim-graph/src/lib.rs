//! Animation graphs as data: state machines, blend spaces, montages, events and root motion.
