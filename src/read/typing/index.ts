/**
 * Type-checked builders of expressions: the one set of rules behind SQL and find options. They throw
 * `Unsupported` or `InputError` with no place; `located` adds it.
 */
export { arithmetic, exactArithmetic, negative } from './arithmetic';
export { between, comparison, condition, isIn, isMissing, isSame, isTrue } from './comparison';
export { located, mistake, Unsupported } from './errors';
export { coalesce, concat, like, typedCall } from './functions';
export { columnRef, inputRef } from '../../model/references';
export { expression, literal, type Literal, type Operand } from './operand';
export { clock, databaseClock, shift, type Interval } from './time';
