package graph

import (
	"context"
	"encoding/base64"
	"strings"

	"linkfold/graph/model"
	"linkfold/internal/fault"
	"linkfold/internal/qr"
)

func (q query) QRLogo(ctx context.Context) (*qr.Logo, error) { return q.QR.Logo(actorOf(ctx)) }

func (m mutation) SetQRLogo(ctx context.Context, image string) (model.QRLogoPayload, error) {
	if err := actorOf(ctx).MayAdminister(); err != nil {
		return model.QRLogoPayload{}, err
	}
	file, err := decodeImage(image)
	if err != nil {
		return qrLogoPayload(nil, err)
	}
	return qrLogoPayload(m.QR.SetLogo(ctx, actorOf(ctx), file))
}

func (m mutation) RemoveQRLogo(ctx context.Context) (model.QRLogoPayload, error) {
	return qrLogoPayload(nil, m.QR.RemoveLogo(ctx, actorOf(ctx)))
}

func qrLogoPayload(logo *qr.Logo, err error) (model.QRLogoPayload, error) {
	userErrors, err := mistakes(err)
	return model.QRLogoPayload{QRLogo: logo, UserErrors: userErrors}, err
}

// decodeImage reads base64 as tools write it: bare or in a data URL, on one line or many, with or without padding.
func decodeImage(text string) ([]byte, error) {
	if _, data, isDataURL := strings.Cut(text, ";base64,"); isDataURL {
		text = data
	}
	file, err := base64.RawStdEncoding.DecodeString(strings.Trim(text, "= \r\n"))
	if err != nil {
		return nil, fault.Invalid("image", "Send the content of a PNG or JPEG file in base64, and not its name or address.")
	}
	return file, nil
}
