package memory

import (
	"unsafe"

	"golang.org/x/sys/windows"
)

func mapPages(size int) []byte {
	address, err := windows.VirtualAlloc(0, uintptr(size), windows.MEM_COMMIT|windows.MEM_RESERVE, windows.PAGE_READWRITE)
	if err != nil {
		return nil
	}
	return unsafe.Slice((*byte)(unsafe.Add(nil, address)), size)
}

func unmapPages(pages []byte) {
	if err := windows.VirtualFree(uintptr(unsafe.Pointer(&pages[0])), 0, windows.MEM_RELEASE); err != nil {
		panic("memory: freed a block that Alloc did not return: " + err.Error())
	}
}

func populatePages([]byte) bool { return false }

func systemBytes() int64 {
	var kilobytes uint64
	installed := windows.NewLazySystemDLL("kernel32.dll").NewProc("GetPhysicallyInstalledSystemMemory")
	if ok, _, _ := installed.Call(uintptr(unsafe.Pointer(&kilobytes))); ok == 0 {
		return assumedSystemBytes
	}
	return int64(kilobytes) << 10
}
