export type { Path } from '../decorators/path';
export { Case, Flow, Scenario, type Given } from '../decorators/scenario';
export type { Row, Symbolic } from '../decorators/symbolic';
