package hdf5

// btree1 visits what the leaves of a B-tree of version 1 point to, each with its key of so many bytes.
func (f *File) btree1(root, keySize int, visit func(key *cursor, address int)) {
	const what = "a B-tree"
	seen := map[int]bool{}
	var walk func(address, above int)
	walk = func(address, above int) {
		c := f.block(address, 8, "TREE", what).skip(1)
		level, count := c.number(1), c.number(2)
		need(level < above && !seen[address], what+", which loops")
		seen[address] = true
		for c = f.read(address+8+2*f.offsets, count*(keySize+f.offsets), what); c.left() > 0; {
			if key, child := c.bytes(keySize), c.address(); level > 0 {
				walk(child, level)
			} else {
				visit(f.over(key, what), child)
			}
		}
	}
	walk(root, 256)
}

// btree2 visits the records of a B-tree of version 2.
func (f *File) btree2(header int, visit func(record *cursor)) {
	const what, overhead = "a B-tree", 10
	c := f.block(header, 22+f.offsets+f.lengths, "BTHD", what).verify().skip(2)
	nodeSize, recordSize, depth := c.number(4), c.number(2), c.number(2)
	root, count := c.skip(2).address(), c.number(2)
	need(recordSize > 0 && nodeSize > overhead && depth < 32, what)

	// A pointer to a child says how many records that has, and above the lowest two levels how many lie below it.
	below := (nodeSize - overhead) / recordSize
	countSize, totalSizes := bytesFor(below), []int{0}
	for level := range depth {
		pointer := f.offsets + countSize + totalSizes[level]
		most := (nodeSize - overhead - pointer) / (recordSize + pointer)
		below = (most+1)*below + most
		totalSizes = append(totalSizes, bytesFor(below))
	}
	seen := map[int]bool{}
	var walk func(address, count, level int)
	walk = func(address, count, level int) {
		size, mark := overhead+count*recordSize, "BTLF"
		if level > 0 {
			size, mark = size+(count+1)*(f.offsets+countSize+totalSizes[level-1]), "BTIN"
		}
		need(!seen[address], what+", which loops")
		seen[address] = true
		c := f.block(address, size, mark, what).verify().skip(2)
		for range count {
			visit(f.over(c.bytes(recordSize), what))
		}
		for c.left() > 0 {
			walk(c.address(), c.number(countSize), level-1)
			c.skip(totalSizes[level-1])
		}
	}
	if root != nowhere {
		walk(root, count, depth)
	}
}
