export { assertMatches } from './matches';
export { watchWrites, type TableWrites } from './writes';
