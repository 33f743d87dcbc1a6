/** How rows are written and deleted. */
export interface Storage {}
