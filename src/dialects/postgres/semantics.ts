import type { Semantics } from '../../model/semantics';

export const semantics: Semantics = { name: 'postgres' };
