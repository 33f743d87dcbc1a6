import { DIALECTS } from '../../src/dialects';
import type { DialectName } from '../../src/model/semantics';

/** With no name, no dialect: SQL is then read as a model file's is. */
export function dialectNamed(name: DialectName | undefined) {
  return name && DIALECTS[name];
}
