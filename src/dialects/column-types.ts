/** The values that columns of each type can hold. */
export interface ColumnTypes {}
