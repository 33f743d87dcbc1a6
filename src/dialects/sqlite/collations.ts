import type { Collation } from '../../model/collation';

const BUILT_IN = new Map<string, Collation>([
  ['BINARY', 'binary'],
  ['NOCASE', 'nocase'],
  ['RTRIM', 'binary padded'],
]);

export function collationOf(name = 'BINARY'): Collation {
  return BUILT_IN.get(name.toUpperCase()) ?? 'unknown';
}
