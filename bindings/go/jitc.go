// Package jitc compiles tensor programs to CPU or GPU code at run time.
//
// Build a [Graph] with a [Builder] or read one with [Load], compile it for a [Device], and launch
// it on your own slices, which are never copied. They are dense and row-major, or a [View] has strides.
//
// Everything but a Builder and a LaunchState may be used from many goroutines at once.
// The garbage collector frees each handle. Close frees it sooner: at once, or when the calls that
// are using it return. Later calls are errors.
package jitc

// #cgo pkg-config: jitc
// #include <jitc/jitc.h>
import "C"

import (
	"fmt"
	"runtime"
	"strings"
	"unsafe"
)

// Version is that of the library that is loaded.
func Version() string { return C.GoString(C.jitc_version()) }

// Error is an error from the library. Line is 0 if it has no position.
type Error struct {
	Code         Code
	Message      string
	File         string
	Line, Column int
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return e.Message
	}
	return fmt.Sprintf("%s:%d:%d: %s", e.File, e.Line, e.Column, e.Message)
}

func invalid(format string, arguments ...any) error {
	return &Error{Code: CodeInvalidArgument, Message: fmt.Sprintf(format, arguments...)}
}

// check takes the result of a C call, and keeps the owners of its arguments alive until then.
func check(e *C.jitc_error, owners ...any) error {
	runtime.KeepAlive(owners)
	if e == nil {
		return nil
	}
	defer C.jitc_error_release(e)
	return &Error{
		Code:    Code(C.jitc_error_code(e)),
		Message: C.GoString(C.jitc_error_message(e)),
		File:    C.GoString(C.jitc_error_file(e)),
		Line:    int(C.jitc_error_line(e)),
		Column:  int(C.jitc_error_column(e)),
	}
}

// cString is text for the length of one C call. A NUL would cut it short, so it is spelled out.
func cString(text string) *C.char {
	terminated := []byte(strings.ReplaceAll(text, "\x00", `\0`) + "\x00")
	return (*C.char)(unsafe.Pointer(&terminated[0]))
}

func ints(list []int64) *C.int64_t { return (*C.int64_t)(unsafe.Pointer(first(list))) }

// first is nil for an empty list.
func first[T any](list []T) *T {
	if len(list) == 0 {
		return nil
	}
	return &list[0]
}

func copyBytes(data *C.char, size C.size_t) []byte {
	return append([]byte(nil), unsafe.Slice((*byte)(unsafe.Pointer(data)), size)...)
}

func takeBytes(bytes *C.jitc_bytes) []byte {
	defer C.jitc_bytes_release(bytes)
	return copyBytes(C.jitc_bytes_data(bytes), C.jitc_bytes_size(bytes))
}
