import type { Dialect } from '../dialect';
import { clock } from './clock';
import { columnTypes } from './column-types';
import { grammar } from './grammar';
import { introspect } from './introspect';
import { isolation } from './isolation';
import { rejections } from './rejections';
import { semantics } from './semantics';
import { storage } from './storage';
import { syntax } from './syntax';
import { workers } from './workers';

export const mysql: Dialect = {
  ...semantics,
  drivers: ['mysql', 'mariadb'],
  introspect,
  skipsEntityChecks: true,
  columnTypes,
  grammar,
  syntax,
  clock,
  storage,
  rejections,
  isolation,
  workers,
};
