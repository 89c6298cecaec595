// Package parallel runs independent jobs on a bounded number of goroutines.
package parallel

import (
	"context"
	"errors"
	"fmt"
	"sync"
)

// Map calls fn for each input, at most limit at a time, and returns the
// results in input order. A failed call does not stop the others. Once ctx
// is seen to be done, the remaining inputs are skipped. If anything failed
// or was skipped, Map returns no results and all the errors joined.
//
// Map returns only after every call has ended, so fn should honour ctx.
// As with any goroutine, a panic in fn ends the program.
func Map[In, Out any](
	ctx context.Context,
	limit int,
	inputs []In,
	fn func(context.Context, In) (Out, error),
) ([]Out, error) {
	if limit < 1 {
		return nil, fmt.Errorf("parallel: limit must be positive, got %d", limit)
	}
	results := make([]Out, len(inputs))
	errs := make([]error, len(inputs))
	slots := make(chan struct{}, limit)
	var wg sync.WaitGroup

	for i := range inputs {
		slots <- struct{}{}
		if err := ctx.Err(); err != nil {
			errs[i] = fmt.Errorf("inputs from %d on skipped: %w", i, err)
			break
		}
		wg.Add(1)
		go func(i int) {
			defer wg.Done()
			defer func() { <-slots }()
			out, err := fn(ctx, inputs[i])
			if err != nil {
				errs[i] = fmt.Errorf("input %d: %w", i, err)
				return
			}
			results[i] = out
		}(i)
	}

	wg.Wait()
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	return results, nil
}
