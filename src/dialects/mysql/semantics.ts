import type { Semantics } from '../../model/semantics';

export const semantics: Semantics = {
  name: 'mysql',
  failsOnZeroDivisor: false,
  computesInFloats: false,
  hasUnsignedDifferences: true,
  hasAsciiCaseOnly: false,
};
