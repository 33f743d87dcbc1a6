import type { ColumnTypes } from '../column-types';

export const columnTypes: ColumnTypes = {};
