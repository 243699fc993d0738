package kafka

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

const (
	// maxPolled is as many events as the stream puts in one write.
	maxPolled = 50_000
	// sessionTimeout is how long the partitions of a killed member wait. Brokers take 6 s at the least.
	sessionTimeout = 10 * time.Second
	// checkEvery is the time between commits to Kafka, and between looks at the topic.
	checkEvery = time.Second
	// How long a stop waits for the last write, and then for Kafka to take its offsets and our leave.
	stopTimeout, leaveTimeout = 5 * time.Second, 2 * time.Second
)

// session is one stay in the group. It ends on any surprise, such as an offset that
// is gone, since joining again puts every partition where the stream says that it is.
type session struct {
	*Consumer
	kafka      *kgo.Client
	topicID    string
	leaderless []int32 // as last logged
	hasWorked  bool

	mu     sync.Mutex // guards the maps; a partition that is owned belongs to the polling goroutine
	owned  map[int32]*partition
	putOff map[int32]bool // given to us while they had no leader, and not read
}

var (
	errMadeAnew   = errors.New("the topic has a new id")
	errLeaderBack = errors.New("a partition has a leader again; joining anew to read it")
)

func (s *session) options() []kgo.Opt {
	drop := func(_ context.Context, _ *kgo.Client, revoked map[string][]int32) {
		s.mu.Lock()
		defer s.mu.Unlock()
		for _, number := range revoked[s.Topic] {
			delete(s.owned, number)
			delete(s.putOff, number)
		}
	}
	return slices.Concat([]kgo.Opt{
		kgo.ConsumerGroup(s.Group), kgo.SessionTimeout(sessionTimeout), kgo.HeartbeatInterval(time.Second), kgo.DisableAutoCommit(),
		// No partition is taken away, and so none is given again, while its records are in hand.
		kgo.BlockRebalanceOnPoll(), kgo.AdjustFetchOffsetsFn(s.assign), kgo.OnPartitionsRevoked(drop), kgo.OnPartitionsLost(drop),
		// A transaction's marker moves the offset too, or the lag would never reach zero.
		kgo.FetchIsolationLevel(kgo.ReadCommitted()), kgo.KeepControlRecords(),
		kgo.ConsumeResetOffset(kgo.NoResetOffset()),
		// These are compressed bytes, and a fetch from each broker is held whole.
		kgo.FetchMaxBytes(2 << 20), kgo.FetchMaxWait(500 * time.Millisecond),
		// An idempotent write never times out once it has been sent, and a dead letter may come twice anyway.
		kgo.DisableIdempotentWrite(), kgo.RecordDeliveryTimeout(letterTimeout), kgo.ProducerBatchMaxBytes(maxLetterBytes),
	}, s.Options)
}

func (s *session) run(ctx context.Context) (err error) {
	// A stop lets the write that is on its way finish, so that its offsets reach Kafka.
	finishing, abandon := context.WithCancel(context.WithoutCancel(ctx))
	defer abandon()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(stopTimeout, abandon) })()

	if s.kafka, err = kgo.NewClient(append(s.options(), kgo.WithContext(finishing))...); err != nil {
		return gaveUp{err}
	}
	defer s.kafka.CloseAllowingRebalance()
	defer func() {
		time.AfterFunc(leaveTimeout, abandon)
		s.commit(finishing)
	}()
	if err := s.join(ctx); err != nil {
		return err
	}
	trouble := outage{Consumer: s.Consumer}
	for due := time.Now().Add(checkEvery); !s.UntilEnd || len(s.goal.ends) > 0; s.kafka.AllowRebalance() {
		polling, cancel := context.WithDeadline(ctx, due)
		fetches := s.kafka.PollRecords(polling, maxPolled)
		cancel()
		if err := s.take(finishing, fetches); err != nil || ctx.Err() != nil {
			return err
		}
		if time.Now().After(due) {
			if err := s.checkTopic(ctx, &trouble); err != nil {
				return err
			}
			due = time.Now().Add(checkEvery)
		}
	}
	return nil
}

func (s *session) join(ctx context.Context) error {
	t, err := describe(ctx, s.kafka, s.Topic)
	if err != nil {
		return err
	}
	s.topicID = idText(t.id)
	if s.UntilEnd {
		s.setGoal(ctx, t)
	}
	s.kafka.AddConsumeTopics(s.Topic)
	return nil
}

// take counts the records of a poll.
func (s *session) take(ctx context.Context, fetches kgo.Fetches) (failure error) {
	var records []*kgo.Record
	for _, fetch := range fetches {
		for _, topic := range fetch.Topics {
			if id := idText(topic.TopicID); id != "" && id != s.topicID {
				return errMadeAnew
			}
			for _, p := range topic.Partitions {
				records = append(records, p.Records...)
				_, isTruncated := errors.AsType[*kgo.ErrDataLoss](p.Err)
				if isTruncated {
					return fmt.Errorf("read %q: %w", s.Topic, p.Err) // these records may have the offsets of counted ones
				}
				if p.Err != nil && failure == nil && !errors.Is(p.Err, context.DeadlineExceeded) && !errors.Is(p.Err, context.Canceled) {
					failure = fmt.Errorf("read %q: %w", s.Topic, p.Err)
				}
			}
		}
	}
	if err := s.count(ctx, records); err != nil {
		return err
	}
	s.hasWorked = s.hasWorked || len(records) > 0
	return failure
}

// checkTopic notices a topic that is made anew, brokers and leaders that are away or back, and the progress of other members.
func (s *session) checkTopic(ctx context.Context, trouble *outage) error {
	t, err := s.describeOwn(ctx)
	if errors.Is(err, errMadeAnew) {
		return err
	} else if err != nil {
		return trouble.note(ctx, err)
	}
	trouble.end()
	s.commit(ctx)
	if err := s.checkLeaders(ctx, t); err != nil || !s.UntilEnd {
		return err
	}
	return s.checkGoal(ctx, t)
}

// checkLeaders ends the session once a partition that was put off can be read, since the next one finds where it starts.
func (s *session) checkLeaders(ctx context.Context, t topic) error {
	leaderless := slices.DeleteFunc(slices.Clone(t.partitions), func(number int32) bool {
		_, hasLeader := t.leaders[number]
		return hasLeader
	})
	slices.Sort(leaderless)
	if len(leaderless) > 0 && !slices.Equal(leaderless, s.leaderless) {
		s.Log.Warn("some partitions have no leader; reading the others", "topic", s.Topic, "partitions", leaderless)
	}
	s.leaderless = leaderless

	s.mu.Lock()
	t.leaders = maps.Clone(t.leaders)
	maps.DeleteFunc(t.leaders, func(number, _ int32) bool { return !s.putOff[number] })
	s.mu.Unlock()
	if len(t.leaders) > 0 && len(s.listOffsets(ctx, t, newest, false)) > 0 {
		s.hasWorked = true
		return errLeaderBack
	}
	return nil
}

// commit tells Kafka the offsets that it has not taken yet. A failure costs nothing, and is tried again.
func (s *session) commit(ctx context.Context) {
	owned, offsets := s.partitions(), map[int32]kgo.EpochOffset{}
	for number, p := range owned {
		if p.committed != p.Offset {
			offsets[number] = kgo.EpochOffset{Epoch: -1, Offset: p.Offset}
		}
	}
	if len(offsets) == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	s.kafka.CommitOffsetsSync(ctx, map[string]map[int32]kgo.EpochOffset{s.Topic: offsets},
		func(_ *kgo.Client, _ *kmsg.OffsetCommitRequest, reply *kmsg.OffsetCommitResponse, err error) {
			for i := 0; err == nil && i < len(reply.Topics); i++ {
				for _, answer := range reply.Topics[i].Partitions {
					if p := owned[answer.Partition]; p != nil && kerr.ErrorForCode(answer.ErrorCode) == nil {
						p.committed = offsets[answer.Partition].Offset
					}
				}
			}
		})
}
