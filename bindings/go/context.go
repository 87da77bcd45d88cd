package jitc

/*
#include <jitc/jitc.h>

extern void jitcGoRelease(void*);
extern void jitcGoLog(void*, jitc_log_level, char*);
extern void jitcGoParallelFor(void*, size_t, jitc_task_callback, void*);
extern void* jitcGoAllocate(void*, size_t, size_t);
extern void jitcGoFree(void*, void*, size_t);

static void run_task(jitc_task_callback task, void* data, size_t index) { task(data, index); }
*/
import "C"

import (
	"errors"
	"unsafe"
)

// ParallelFor calls task for each index below count, and returns when those calls have.
// Only the first call for each index runs, and jitc does the work of those that are left out.
type ParallelFor func(count int, task func(index int))

// Allocator supplies the CPU's buffers and workspaces, in memory that is not Go's.
type Allocator interface {
	Allocate(size, alignment int) unsafe.Pointer
	Free(data unsafe.Pointer, size int)
}

// Config is a context's settings. Its callbacks may run on any thread, and a panic in one is
// logged and goes no further.
type Config struct {
	Threads           int // By default, one for each processor.
	CallingThreadOnly bool
	ParallelFor       ParallelFor
	Allocator         Allocator
	Log               func(LogLevel, string)
	CacheDir          string
	CacheLimits       map[Cache]uint64 // In bytes.
	PerfMap           bool
	GDBSymbols        bool
}

// Context holds threads, caches and custom calls.
type Context struct{ handle[*C.jitc_context] }

func runTask(task C.jitc_task_callback, data unsafe.Pointer, index int) {
	C.run_task(task, data, C.size_t(index))
}

func releaseCallback() C.jitc_release_callback { return C.jitc_release_callback(C.jitcGoRelease) }

func (config Config) apply(o *C.jitc_context_options) error {
	var errs []error
	set := func(e *C.jitc_error) { errs = append(errs, check(e)) }
	set(C.jitc_context_options_set_thread_count(o, C.size_t(config.Threads)))
	set(C.jitc_context_options_set_calling_thread_only(o, C.bool(config.CallingThreadOnly)))
	set(C.jitc_context_options_set_perf_map(o, C.bool(config.PerfMap)))
	set(C.jitc_context_options_set_gdb_symbols(o, C.bool(config.GDBSymbols)))
	for cache, bytes := range config.CacheLimits {
		set(C.jitc_context_options_set_cache_limit(o, C.jitc_cache(cache), C.uint64_t(bytes)))
	}
	if config.CacheDir != "" {
		set(C.jitc_context_options_set_cache_dir(o, cString(config.CacheDir)))
	}
	if config.Log != nil {
		set(C.jitc_context_options_set_log(o, C.jitc_log_callback(C.jitcGoLog), hold(config.Log), releaseCallback()))
	}
	if config.ParallelFor != nil {
		set(C.jitc_context_options_set_parallel_for(o, C.jitc_parallel_for_callback(C.jitcGoParallelFor),
			hold(config.ParallelFor), releaseCallback()))
	}
	if config.Allocator != nil {
		set(C.jitc_context_options_set_allocator(o, C.jitc_allocate_callback(C.jitcGoAllocate),
			C.jitc_deallocate_callback(C.jitcGoFree), hold(config.Allocator), releaseCallback()))
	}
	return errors.Join(errs...)
}

// NewContext makes a context. The zero Config gives the defaults.
func NewContext(config Config) (*Context, error) {
	var options *C.jitc_context_options
	if err := check(C.jitc_context_options_create(&options)); err != nil {
		return nil, err
	}
	defer C.jitc_context_options_release(options)
	if err := config.apply(options); err != nil {
		return nil, err
	}
	context := &Context{}
	return owned(context, check(C.jitc_context_create(options, &context.c)))
}

// Close leaves the context's devices and executables usable.
func (c *Context) Close() { c.close() }

// Threads is how many threads a launch may use.
func (c *Context) Threads() int {
	return inspect(c, func() int { return int(C.jitc_context_thread_count(c.c)) })
}

// CountDevices counts the devices of a kind: "cpu", "cuda" or "reference".
func (c *Context) CountDevices(kind string) (int, error) {
	var count C.size_t
	err := invoke(func() *C.jitc_error { return C.jitc_context_count_devices(c.c, cString(kind), &count) }, c)
	return int(count), err
}

// CacheStatistic is one of a cache's counters.
func (c *Context) CacheStatistic(cache Cache, statistic Statistic) uint64 {
	return inspect(c, func() uint64 {
		return uint64(C.jitc_context_cache_statistic(c.c, C.jitc_cache(cache), C.jitc_statistic(statistic)))
	})
}

// ClearCaches empties the caches in memory.
func (c *Context) ClearCaches() error {
	return invoke(func() *C.jitc_error { return C.jitc_context_clear_caches(c.c) }, c)
}
