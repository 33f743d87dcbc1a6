import { LIMITS } from '../../model/limits';
import { mistake } from '../typing/errors';

export const TOO_DEEP = `The condition is nested more than ${LIMITS.expressionDepth} deep, which is the limit`;

export function tooDeep(): Error {
  return mistake(TOO_DEEP);
}
