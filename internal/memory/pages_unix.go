//go:build unix

package memory

import "golang.org/x/sys/unix"

func mapPages(size int) []byte {
	pages, err := unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err != nil {
		return nil
	}
	adviseHugePages(pages)
	return pages
}

func unmapPages(pages []byte) {
	if err := unix.Munmap(pages); err != nil {
		panic("memory: freed a block that Alloc did not return: " + err.Error())
	}
}
