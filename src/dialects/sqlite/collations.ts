import type { Collation } from '../../model/domain';

export function collationOf(name: string | undefined): Collation {
  return name?.toUpperCase() === 'NOCASE' ? 'caseless' : 'binary';
}
