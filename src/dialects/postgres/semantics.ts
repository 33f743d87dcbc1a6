import type { Semantics } from '../../model/semantics';

export const semantics: Semantics = {
  name: 'postgres',
  failsOnZeroDivisor: true,
  computesInFloats: false,
  hasUnsignedDifferences: false,
  hasAsciiCaseOnly: false,
};
