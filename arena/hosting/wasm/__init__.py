"""Isolation `wasm`. The guest is Python in WebAssembly, and a bot runs in an instance of it."""
