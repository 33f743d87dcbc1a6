import { setFlagsFromString } from 'node:v8';

// These hold for the whole process, so only the command sets them, and the library does not.

// V8 would optimise much of MiniZinc at once, which takes both cores for longer than most solves last.
setFlagsFromString('--wasm-tiering-budget=1000000000');
// Reading and solving make many short-lived objects from the start.
setFlagsFromString('--semi-space-growth-factor=16');
// Inlining takes the optimiser longer than it saves in a run of seconds: 1,000 cases took 15% less time without it.
setFlagsFromString('--no-turbo-inlining');
