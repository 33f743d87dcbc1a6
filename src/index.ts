export type { Path } from '../decorators/path';
export { Generate, Range } from '../decorators/properties';
export { Case, Flow, Scenario, type Given } from '../decorators/scenario';
export type { Row, Symbolic } from '../decorators/symbolic';
export { seed, solve, type Seeded, type SeedOptions, type Solved, type SolveOptions } from './library';
export type { Config } from './project/config-schema';
