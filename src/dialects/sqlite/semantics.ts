import { PORTABLE_SEMANTICS, type Semantics } from '../../model/semantics';

export const semantics: Semantics = { name: 'sqlite', ...PORTABLE_SEMANTICS };
